# For tools/sanitize: runs the tests, and repeats each binding's first few small calls under
# gctorture(). Torturing the R code around them would take days.
core <- asNamespace("druid")
bindings <- grep("^cpp_", names(core), value = TRUE)
repeats <- new.env()

torture <- function(name, binding) {
  force(binding)
  repeats[[name]] <- 0
  function(...) {
    expected <- binding(...)
    if (repeats[[name]] < 3 && object.size(list(list(...), expected)) < 1e5) {
      repeats[[name]] <- repeats[[name]] + 1
      gctorture(TRUE)
      tortured <- binding(...)
      gctorture(FALSE)
      untimed <- function(x) if (is.list(x)) x[!grepl("seconds", rlang::names2(x))] else x
      stopifnot(identical(untimed(tortured), untimed(expected)))
    }
    expected
  }
}

for (name in bindings) {
  unlockBinding(name, core)
  core[[name]] <- torture(name, compiler::cmpfun(core[[name]]))
}
testthat::test_local(load_package = "installed", reporter = "check")
untried <- names(Filter(function(n) n == 0, as.list(repeats)))
cat(length(bindings) - length(untried), "bindings tortured; not reached:", untried, "\n")
quit(status = length(untried) > 0)
