name: Compare two data frames
description: The key differences between two populations, and a table of every column.
create_dir: false
