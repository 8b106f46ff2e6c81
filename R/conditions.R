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

# Bullets for the first few of `problems`, which must have that name where the message is raised.
problem_bullets <- function(problems) {
  set_names(sprintf("{problems[[%d]]}", seq_len(min(length(problems), 10))), "*")
}

report_left_out <- function(n, column, class) {
  if (n > 0) {
    inform_druid("Left out {count_of(n, 'row')} where {.val {column}} is missing.", class)
  }
}
