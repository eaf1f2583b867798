"""The live panels, one a file. Each draws a turn record and holds no dialogue logic."""
