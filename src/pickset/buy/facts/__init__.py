"""What a table's rows imply but do not state: who the teams are, who dropped for whom, and which game was played."""
