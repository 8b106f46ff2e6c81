name: Compare two data frames
description: Where two populations differ, with the rules confirmed on held-out rows.
create_dir: false
