# A progress bar is a message, and whether one appears would depend on the machine's speed.
withr::local_options(cli.progress_show_after = Inf, .local_envir = testthat::teardown_env())
