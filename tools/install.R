# Installs druid from this checkout, after any packages that it lacks. `more` names other fields of
# DESCRIPTION whose packages are wanted too.
install_druid <- function(more = NULL) {
  if (file.access(.libPaths()[[1]], 2) != 0) {
    own_library <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1]][[1]]
    dir.create(own_library, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(own_library, .libPaths()))
  }
  fields <- read.dcf("DESCRIPTION", c("Imports", "LinkingTo", more))
  needs <- trimws(unlist(strsplit(fields, ",")))
  packages <- sub("\\s*[(].*", "", needs)
  versions <- ifelse(grepl(">=", needs), sub(".*>=\\s*(.*)[)]", "\\1", needs), "0")
  is_met <- function(package, version) {
    nzchar(system.file(package = package)) && utils::packageVersion(package) >= version
  }

  lacking <- unique(packages[!mapply(is_met, packages, versions)])
  if (length(lacking) > 0) {
    if ("@CRAN@" %in% getOption("repos")) utils::chooseCRANmirror(ind = 1)
    # The current RcppArmadillo builds only with the current Rcpp.
    lacking <- union(lacking, if ("RcppArmadillo" %in% lacking) "Rcpp")
    utils::install.packages(lacking, Ncpus = parallel::detectCores())
  }
  jobs <- Sys.getenv("MAKEFLAGS", paste0("-j", parallel::detectCores()))
  Sys.setenv(MAKEFLAGS = jobs, R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  stopifnot(tools::Rcmd(c("INSTALL", "--preclean", "--clean", ".")) == 0)
}
