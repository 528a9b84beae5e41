"""`python -m pickset` is the `pickset` command."""

from pickset.cli.main import main

if __name__ == "__main__":
    main()
