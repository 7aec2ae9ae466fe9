"""Reading demonstrations from bags, CSV files and Webots .motion files."""
