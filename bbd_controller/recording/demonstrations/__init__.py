"""Reading demonstrations from bags, CSV files and Webots motions."""
