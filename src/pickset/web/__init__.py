"""The local web app (`server.serve`), and the match review as a page (`report.write_report`)."""
