# Large public data sets, and the answers expected on them, live outside the package: in the folder
# that DRUID_SHARED names, or in `shared` beside the checkout.
shared_path <- function(...) {
  folder <- Sys.getenv("DRUID_SHARED", testthat::test_path("..", "..", "..", "shared"))
  testthat::skip_if_not(dir.exists(file.path(folder, "data")), "the shared data sets are absent")
  file.path(folder, ...)
}

read_shared <- function(name) {
  file <- shared_path("data", paste0(name, ".csv.gz"))
  read.csv(file, na.strings = "", check.names = FALSE, stringsAsFactors = TRUE)
}
