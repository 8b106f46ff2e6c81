# Installs what is missing, then runs the tests. Those that need another optional package skip.
source("tools/install.R")
install_druid("Config/Needs/tests")

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(
  testthat::test_local(load_package = "installed", reporter = "check", stop_on_failure = FALSE)
)
failed <- results$failed > 0 | results$error
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(!failed & !results$skipped), sum(failed), sum(results$skipped)
))
quit(status = as.integer(any(failed)))
