# Users' text goes into a message only as an interpolated value, such as {.val {x}}, never pasted
# into the template, where cli would run anything in braces.

stop_druid <- function(message, class, call, ..., .envir = parent.frame()) {
  class <- c(paste0("druid_error_", class), "druid_error")
  cli::cli_abort(message, class = class, call = call, ..., .envir = .envir)
}

warn_druid <- function(message, class, .envir = parent.frame()) {
  class <- c(paste0("druid_warning_", class), "druid_warning")
  cli::cli_warn(message, class = class, .envir = .envir)
}

inform_druid <- function(message, class, .envir = parent.frame()) {
  class <- c(paste0("druid_message_", class), "druid_message")
  cli::cli_inform(message, class = class, .envir = .envir)
}

format_count <- function(n) {
  formatC(n, format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
}
