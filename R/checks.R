stop_argument <- function(x, arg, expected, call) {
  shown <- if (is.atomic(x) && length(x) %in% 1:3) "{.val {x}}" else "{.obj_type_friendly {x}}"
  stop_druid(paste0("{.arg {arg}} must be {expected}, not ", shown, "."), "argument", call)
}

is_number <- function(x) {
  is.numeric(x) && length(x) == 1 && !is.na(x)
}

check_share <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is_number(x) || x < 0 || x > 1) {
    stop_argument(x, arg, "one number from 0 to 1", call)
  }
}

check_whole <- function(x, min, allow_infinite = FALSE, arg = caller_arg(x), call = caller_env()) {
  if (!is_number(x) || x != trunc(x) || x < min || (!allow_infinite && is.infinite(x))) {
    expected <- paste0("a whole number of at least ", min, if (allow_infinite) ", or Inf")
    stop_argument(x, arg, expected, call)
  }
}

check_flag <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is_bool(x)) {
    stop_argument(x, arg, "TRUE or FALSE", call)
  }
}

# The whole of `choices`, as an argument's default is, stands for the first.
check_choice <- function(x, choices, arg = caller_arg(x), call = caller_env()) {
  if (identical(x, choices)) {
    return(choices[[1]])
  }
  if (!is_string(x, choices)) {
    stop_argument(x, arg, list_words(string_text(choices), Inf, last = "or"), call)
  }
  x
}

# Call it from the function whose `...` must be empty.
check_no_dots <- function(..., call = caller_env()) {
  if (...length() == 0) {
    return(invisible())
  }
  unknown <- setdiff(...names(), "")
  known <- setdiff(names(formals(frame_fn(call))), "...")
  near <- known[apply(utils::adist(known, c(unknown, "")) <= 2, 1, function(x) any(x[-length(x)]))]
  stop_druid(
    c(
      if (length(unknown) > 0) "Unknown argument{?s}: {.arg {unknown}}." else "Too many arguments.",
      i = if (length(near) > 0) "Did you mean {.arg {near}}?" else "Give options by name."
    ),
    "argument", call
  )
}

check_level <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    stop_argument(x, arg, "a number between 0 and 1", call)
  }
}

check_prior_weight <- function(m, call = caller_env()) {
  if (!is.null(m) && !(is_number(m) && is.finite(m) && m > 0)) {
    stop_argument(m, "m", "a positive number", call)
  }
}
