"""What `bbd reproduce` needs for every paper: protocols as plans, intervals, and the report."""
