# The `bins` argument: a number of intervals, or a list of cut points by column, in which one
# unnamed element may give that number for the other columns.

most_bins <- 1000

bin_count <- function(bins) {
  if (is.list(bins)) c(bins[names2(bins) == ""], 4)[[1]] else bins
}

given_cuts <- function(bins) {
  if (is.list(bins)) set_names(as.list(bins), text_key(names2(bins)))[names2(bins) != ""]
}

check_bins <- function(bins, call) {
  count <- bin_count(bins)
  if (!is_number(count) || count != trunc(count) || count < 2 || count > most_bins ||
        length(bins) > 1 && anyDuplicated(names2(bins)) > 0) {
    expected <- paste0(
      "a whole number from 2 to ", most_bins,
      ", or cut points for different columns, as in `list(age = c(18, 65))`"
    )
    stop_argument(bins, "bins", expected, call)
  }
  given <- given_cuts(bins)
  for (name in names(given)) {
    points <- given[[name]]
    is_ordered <- is.numeric(points) || inherits(points, c("Date", "POSIXct", "difftime"))
    if (!is_ordered || anyNA(points) || !sum(is.finite(points)) %in% seq_len(most_bins - 1)) {
      stop_druid(
        "The cut points for {.val {name}} in {.arg bins} must be from 1 to {most_bins - 1} finite
         numbers, dates, times or durations, with none missing.",
        "argument", call
      )
    }
  }
}

check_cut_names <- function(bins, columns, call) {
  if (is.null(names(bins))) {
    return(invisible())
  }
  if (!is.list(bins) && any(names(bins) %in% columns)) {
    stop_druid(
      "To cut {.val {names(bins)}} at {bins}, give {.arg bins} as a {.fn list}, not a vector.",
      "argument", call
    )
  }
  unknown <- setdiff(names(given_cuts(bins)), text_key(columns))
  if (length(unknown) > 0) {
    stop_druid(
      "{.arg bins} has cut points for {.val {unknown}}, which {?is/are} not among the columns to
       compare.",
      "argument", call
    )
  }
}

check_cut_kinds <- function(bins, schemes, call) {
  if (!is.list(bins)) {
    return(invisible())
  }
  given <- given_cuts(bins)
  at <- match_text(names2(given), scheme_names(schemes))
  for (i in which(!is.na(at))) {
    kinds <- c(schemes[[at[[i]]]]$kind, value_kind(given[[i]]))
    if (kinds[[1]] != kinds[[2]]) {
      stop_druid(
        "Column {.val {names(given)[[i]]}} holds {describe_kind(kinds[[1]])}, but {.arg bins} cuts
         it at {describe_kind(kinds[[2]])}.",
        "argument", call
      )
    }
  }
}
