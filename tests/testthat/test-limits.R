dense_frames <- function(n_columns, n = 300) {
  lapply(c(0.9, 0.88), function(share) as.data.frame(matrix(runif(n * n_columns) < share, n)))
}

test_that("the default depth stops at the budget, says so, and equals that max_length", {
  withr::local_seed(1)
  frames <- dense_frames(200)
  expect_message(
    rules <- druid(frames[[1]], frames[[2]], min_power = 0.9), "up to 2 conditions",
    class = "druid_message_depth"
  )
  expect_output(print(rules, width = 200), "up to 2 conditions")
  expect_same_rules(
    rules, expect_silent(druid(frames[[1]], frames[[2]], min_power = 0.9, max_length = 2))
  )

  repeated <- lapply(frames, function(frame) cbind(frame, n = 1e6, constant = "c"))
  expect_message(
    druid(repeated[[1]], repeated[[2]], counts = n, min_power = 1), "up to 2 conditions"
  )
})

test_that("a short, wide table stops at a depth whose result is small enough", {
  skip_on_cran()
  withr::local_seed(1)
  wide <- cbind(as.data.frame(matrix(runif(50 * 200) < 0.5, 50)), g = 1:2)
  expect_message(rules <- druid(wide, by = g), "up to 1 condition,", class = "druid_message_depth")
  expect_same_rules(rules, druid(wide, by = g, max_length = 1))
  expect_message(all <- druid(wide, by = g, keep = "discriminating"), "up to 1 condition,")
  expect_message(sweep <- druid_sweep(wide, by = g, min_support = 0.1, min_confidence = 0.1))
  expect_equal(c(sweep$n_discriminating, sweep$n_outstanding), c(nrow(all), nrow(rules)))
})

test_that("a search that would pass the memory limit is refused, with advice", {
  withr::local_seed(2)
  frames <- dense_frames(60)
  expect_error(
    druid(frames[[1]], frames[[2]], max_length = Inf, min_support = 0), "min_support",
    class = "druid_error_memory"
  )

  withr::local_options(druid.max_memory = 2e7)
  run <- function(...) druid(frames[[1]], frames[[2]], min_power = 0.01, min_confidence = 0, ...)
  expect_error(run(max_length = 4), "druid.max_memory", class = "druid_error_memory")
  expect_s3_class(run(max_length = 2, prefer_alpha = 0), "druid_rules")
  expect_error(run(max_length = 2, keep = "discriminating"), class = "druid_error_memory")
})

test_that("a failed allocation is an R error, and the session carries on", {
  skip_on_cran()
  skip_on_os(c("windows", "mac", "solaris"))
  skip_if(nzchar(Sys.getenv("DRUID_SANITIZER")), "sanitizers need unlimited address space")
  script <- withr::local_tempfile(lines = c(
    "library(druid); set.seed(1); options(druid.max_memory = 1e12)",
    "frame <- function() as.data.frame(matrix(sample(c('a', 'b', 'c'), 1e5, TRUE), 500))",
    "error <- tryCatch(druid(frame(), frame(), min_support = 0, max_length = 4), error = identity)",
    "cat(class(error)[[1]], nrow(druid(mtcars, by = am)) > 0)"
  ))
  rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"), OPENBLAS_NUM_THREADS = 1)
  output <- system(
    paste("ulimit -v 1000000;", rscript, shQuote(script)), intern = TRUE, ignore.stderr = TRUE
  )
  expect_equal(output, "druid_error_memory TRUE")
})

test_that("an interrupt stops a long search and leaves the session usable", {
  skip_on_cran()
  skip_if_not_installed("callr")
  session <- callr::r_session$new()
  withr::defer(session$close())
  session$run(function() {
    frame <- function() as.data.frame(matrix(runif(4e6) < 0.9, ncol = 100))
    assign("frames", list(frame(), frame()), globalenv())
    loadNamespace("druid")
    NULL
  })
  session$call(function() {
    tryCatch(
      do.call(druid::druid, c(get("frames", globalenv()), max_length = 4, min_power = 0.9)),
      interrupt = function(condition) "interrupted"
    )
  })
  Sys.sleep(1)
  session$interrupt()
  session$poll_process(60000)
  expect_equal(session$read()$result, "interrupted")
  expect_gt(session$run(function() nrow(druid::druid(mtcars, by = "am"))), 0)
})

test_that("a long search reports its progress, and stops if the report fails", {
  withr::local_seed(3)
  frames <- dense_frames(100, 20000)
  call <- current_env()
  populations <- read_populations(frames[[1]], frames[[2]], list(), NULL, list(1, 2), NULL, call)
  settings <- c(
    search_settings(0.1, 0.9, 4, "outstanding", 0.05, "binomial", "omit", 4, call),
    list(min_support = c(0.1, 0.1))
  )
  columns <- search_columns(populations, quo(everything()), quo(everything()), call)
  search <- with_search(populations, columns, settings, engine(), call, identity)
  failing <- replace(
    engine(), "progress", list(function(stage, share_done) abort(stage, "reported"))
  )
  expect_error(cpp_search(search, identity, 0.05, failing), class = "reported")

  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "logger")
  report <- function() {
    progress <- engine()$progress
    progress("Counting rules", 0.5)
    cli::cli_progress_num()
  }
  capture.output(n_bars <- report())
  expect_equal(c(n_bars, cli::cli_progress_num()), c(1, 0))
})

test_that("it works in forked workers, after threads have run in the parent", {
  skip_on_os("windows")
  withr::local_seed(4)
  frames <- dense_frames(20, 3000)
  run <- function(i) druid(frames[[1]], frames[[2]], max_length = 3, min_power = 0.2)
  expected <- run()
  expect_identical(parallel::mclapply(1:2, run, mc.cores = 2), list(expected, expected))
})

test_that("the key differences and the ensemble show progress and stop at Ctrl-C", {
  withr::local_seed(1)
  data <- as.data.frame(matrix(rnorm(2e6), 5000))
  data$side <- runif(5000) < plogis(rowSums(data[1:100]) / 2)
  expect_interrupted(
    quote(druid::key_differences(data, by = side, n = 100)), data, "Finding differences"
  )
  expect_interrupted(
    quote(druid::rule_ensemble(side ~ ., data, max_rules = 300)), data, "Fitting rules"
  )
})
