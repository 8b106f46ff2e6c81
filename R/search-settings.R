search_settings <- function(min_confidence, min_power, max_length, keep, prefer_alpha, prefer_test,
                            missing, bins, call) {
  check_share(min_confidence, call = call)
  check_share(min_power, call = call)
  check_share(prefer_alpha, call = call)
  if (!is.null(max_length)) {
    check_whole(max_length, 0, allow_infinite = TRUE, call = call)
  }
  check_bins(bins, call)
  list(
    min_confidence = min_confidence,
    min_power = min_power,
    max_length = max_length,
    keep = check_choice(keep, c("outstanding", "discriminating"), call = call),
    prefer_alpha = prefer_alpha,
    prefer_test = check_choice(prefer_test, c("binomial", "fisher"), call = call),
    missing = check_choice(missing, c("omit", "level"), call = call),
    bins = bins
  )
}

# One support for each population, in order.
read_min_support <- function(min_support, populations, call) {
  if (!is.numeric(min_support) || !length(min_support) %in% 1:2 ||
        !isTRUE(all(min_support >= 0 & min_support <= 1))) {
    expected <- "a number from 0 to 1, or one such number for each population"
    stop_argument(min_support, "min_support", expected, call)
  }
  if (length(min_support) == 1 && !any(names(min_support) %in% populations)) {
    return(rep(as.double(min_support), 2))
  }
  if (is.null(names(min_support))) {
    return(as.double(min_support))
  }
  for (names in list(populations, c("df1", "df2"))) {
    if (setequal(names(min_support), names)) {
      return(as.double(min_support[match(names, names(min_support))]))
    }
  }
  stop_druid(
    "The names of {.arg min_support} must be {.val {populations}},
     not {.val {names(min_support)}}.",
    "argument", call
  )
}

# The `names` of the columns to search, and whether each may stand `in_bodies` and `in_heads`.
search_columns <- function(populations, body_cols, head_cols, call, bins = NULL) {
  frames <- rep_len(lapply(populations$parts, `[[`, "frame"), 2)
  check_cut_names(bins, c(names(frames[[1]]), names(frames[[2]])), call)
  chosen <- function(selection, arg) {
    if (identical(quo_get_expr(selection), quote(everything()))) {
      return(NULL)
    }
    # A name that only one frame has is then reported as such, not as unknown.
    extra <- !text_key(names(frames[[2]])) %in% text_key(names(frames[[1]]))
    all <- c(frames[[1]], .subset(frames[[2]], extra))
    text_key(names(all)[select_columns(selection, all, arg, call)])
  }
  allowed <- list(
    in_bodies = chosen(body_cols, "body_cols"), in_heads = chosen(head_cols, "head_cols")
  )
  is_among <- function(names, wanted) {
    if (is.null(wanted)) rep(TRUE, length(names)) else text_key(names) %in% wanted
  }
  used <- function(frame) {
    names <- names(frame)
    names[is_among(names, allowed$in_bodies) | is_among(names, allowed$in_heads)]
  }
  if (identical(allowed$in_heads, character())) {
    stop_druid("{.arg head_cols} must choose at least one column.", "selection", call)
  }
  names <- common_columns(used(frames[[1]]), used(frames[[2]]), call)
  named <- c(
    named_columns(body_cols, frames[[1]]), named_columns(head_cols, frames[[1]]), names(bins),
    if (length(names) == 1) names
  )
  names <- names[screen_columns(populations, names, named, "`body_cols` or `head_cols`", call)]
  c(list(names = names), lapply(allowed, is_among, names = names))
}

# The columns that a selection chooses one by one, not by a pattern or by leaving out others.
named_columns <- function(selection, frame) {
  node <- quo_get_expr(selection)
  if (is_quosure(node)) {
    return(named_columns(node, frame))
  }
  if (is_call(node, c("c", "(", "|"))) {
    pieces <- lapply(node[-1], function(own) quo_set_expr(selection, own))
    return(unlist(lapply(pieces, named_columns, frame)))
  }
  chosen <- if (is_symbol(node)) {
    as.character(node)
  } else if (is_call(node, c("all_of", "any_of"))) {
    eval_tidy(node[[2]], env = quo_get_env(selection))
  } else {
    node
  }
  if (is.character(chosen)) chosen else if (is.numeric(chosen)) names(frame)[chosen[chosen > 0]]
}
