# For tools/sanitize: records each binding's first small call in the tests, and repeats it under
# gctorture() in a fresh process, where collecting garbage is quick.
core <- asNamespace("druid")
bindings <- grep("^cpp_", names(core), value = TRUE)
calls <- new.env()

without_progress <- function(x) {
  if (is.list(x) && is.function(.subset2(x, "progress"))) x$progress <- c
  x
}

recording <- function(name, binding) {
  force(name)
  force(binding)
  function(...) {
    result <- binding(...)
    if (is.null(calls[[name]])) {
      arguments <- lapply(list(...), without_progress)
      if (object.size(list(arguments, result)) < 1e5) calls[[name]] <- arguments
    }
    result
  }
}

for (name in bindings) {
  unlockBinding(name, core)
  core[[name]] <- recording(name, core[[name]])
}
testthat::test_local(load_package = "installed", reporter = "check")
# The tests call this only on Spark.
invisible(core$cpp_search_items(calls$cpp_search[[1]]$plan))

invisible(callr::r(show = TRUE, args = list(as.list(calls)), function(calls) {
  compiler::enableJIT(0)
  untimed <- function(x) if (is.list(x)) x[!grepl("seconds", rlang::names2(x))] else x
  # R code that a binding calls back is spared.
  spared <- function(x) {
    if (!is.function(x)) {
      return(x)
    }
    function(...) {
      was_on <- gctorture(FALSE)
      on.exit(gctorture(was_on))
      x(...)
    }
  }
  for (name in names(calls)) {
    arguments <- lapply(calls[[name]], spared)
    run <- function() do.call(asNamespace("druid")[[name]], arguments, quote = TRUE)
    expected <- run()
    gctorture(TRUE)
    tortured <- run()
    gctorture(FALSE)
    stopifnot(identical(untimed(tortured), untimed(expected)))
    cat("ok:", name, "\n")
  }
}))
untried <- setdiff(bindings, names(calls))
cat(length(calls), "bindings tortured; not reached:", untried, "\n")
quit(status = length(untried) > 0)
