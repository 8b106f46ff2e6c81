# What the C++ core needs from the session. The progress bar closes when `frame` exits.
engine <- function(threads = getOption("druid.threads", 2), frame = caller_env(), call = frame) {
  check_whole(threads, 1, call = call)
  max_bytes <- getOption("druid.max_memory", 4e9)
  if (!is_number(max_bytes) || max_bytes <= 0) {
    stop_argument(max_bytes, "options(druid.max_memory)", "a positive number of bytes", call)
  }
  force(frame)
  bar <- NULL
  progress <- function(stage, share_done) {
    # Made at the first poll, since a bar costs more than a small job does.
    bar <<- bar %||% cli::cli_progress_bar(
      total = 101,
      format = "{cli::pb_spin} {cli::pb_status} {cli::pb_bar} {cli::pb_percent}",
      current = FALSE,
      .envir = frame
    )
    cli::cli_progress_update(set = floor(100 * share_done), status = stage, id = bar)
  }
  most_threads <- 256
  list(threads = min(threads, most_threads), max_bytes = max_bytes, progress = progress)
}

# Turns the core's two ways of running out of memory into errors that end with `advice`.
with_memory_advice <- function(code, advice, call) {
  refuse <- function(problem, remedy) {
    function(condition) stop_druid(c(problem, i = advice, i = remedy), "memory", call)
  }
  withCallingHandlers(
    code,
    `druid::MemoryLimit` = refuse(
      "This needs more memory than the limit of {getOption('druid.max_memory', 4e9) / 1e9} GB.",
      "Or raise the limit, in bytes, with {.code options(druid.max_memory = )}."
    ),
    `std::bad_alloc` = refuse("The system has run out of memory.", NULL)
  )
}
