# Runs `code` on `data` in another process, and presses Ctrl-C once its progress shows `stage`.
expect_interrupted <- function(code, data, stage) {
  testthat::skip_on_cran()
  testthat::skip_on_os("windows")
  testthat::skip_if_not_installed("callr")
  session <- callr::r_bg(args = list(deparse(code), data), function(code, data) {
    options(cli.progress_show_after = 0, cli.dynamic = TRUE)
    tryCatch(eval(str2expression(code)), interrupt = function(condition) "stopped")
  })
  withr::defer(session$kill())
  shown <- ""
  while (session$is_alive() && !grepl(stage, shown)) {
    session$poll_io(1000)
    shown <- paste(shown, session$read_error())
  }
  session$interrupt()
  session$wait(60000)
  testthat::expect_identical(session$get_result(), "stopped")
}
