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
  first <- populations$parts[[1]]$frame
  second <- populations$parts[[length(populations$parts)]]$frame
  check_cut_names(bins, c(names(first), names(second)), call)
  bodies <- chosen_columns(body_cols, first, second, "body_cols", call)
  heads <- chosen_columns(head_cols, first, second, "head_cols", call)
  if (identical(heads$names, character())) {
    stop_druid("{.arg head_cols} must choose at least one column.", "selection", call)
  }
  is_among <- function(names, chosen) {
    if (is.null(chosen)) rep(TRUE, length(names)) else !is.na(match_text(names, chosen$names))
  }
  used <- function(names) names[is_among(names, bodies) | is_among(names, heads)]
  names <- common_columns(used(names(first)), used(names(second)), call)
  named <- c(bodies$named, heads$named, names(bins), if (length(names) == 1) names)
  names <- names[screen_columns(populations, names, named, "`body_cols` or `head_cols`", call)]
  list(names = names, in_bodies = is_among(names, bodies), in_heads = is_among(names, heads))
}

# The `names` that a selection chooses from two frames, and those `named` one by one. NULL for all.
chosen_columns <- function(selection, first, second, arg, call) {
  if (identical(quo_get_expr(selection), quote(everything()))) {
    return(NULL)
  }
  # A name that only one frame has is then reported as such, not as unknown.
  all <- c(first, .subset(second, is.na(match_text(names(second), names(first)))))
  list(
    names = names(all)[select_columns(selection, all, arg, call)],
    named = named_columns(selection, first)
  )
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
