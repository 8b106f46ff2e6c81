# Runs the real-engine tests of the package in the given folder. An engine that DRUID_ENGINES names
# must have tests, and none of them may be skipped.
results <- as.data.frame(testthat::test_local(
  commandArgs(trailingOnly = TRUE),
  filter = "^engines$", load_package = "installed", reporter = "summary"
))
for (engine in strsplit(Sys.getenv("DRUID_ENGINES"), ",")[[1]]) {
  own <- results[grepl(engine, results$test, ignore.case = TRUE), ]
  if (nrow(own) == 0 || any(own$skipped)) stop("The tests of ", engine, " did not all run.")
  cat(engine, "passed", sum(own$nb), "expectations in", round(sum(own$real)), "seconds.\n")
}
