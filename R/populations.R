# The two populations, from two frames or from one and `by`. `by` and `counts` are quosures, and
# `written` is `df1` and `df2` as the caller wrote them. `usual_groups` is tried when `groups` is
# NULL.
#
# Returns their `frames` (without the `by` and `counts` columns), `frequencies`, `rows` as given,
# `sizes` (rows times frequencies), `names`, the `args` that errors name, and the name of the `by`
# column.
read_populations <- function(df1, df2, by, groups, counts, written, call, usual_groups = NULL) {
  check_population_arguments(missing(df1), missing(df2), by, groups, call)
  if (quo_is_null(by)) {
    args <- c("df1", "df2")
    parts <- list(
      take_frequencies(as_frame(df1, "df1", call), counts, "df1", call),
      take_frequencies(as_frame(df2, "df2", call), counts, "df2", call)
    )
    split <- list(parts = parts, names = population_names(written))
  } else {
    args <- c("df1", "df1")
    whole <- take_frequencies(as_frame(df1, "df1", call), counts, "df1", call)
    split <- split_population(whole, by, groups, usual_groups, call)
  }
  rows <- vapply(split$parts, function(part) nrow(part$frame), 1L)
  parts <- lapply(split$parts, drop_uncounted)
  frames <- lapply(parts, `[[`, "frame")
  frequencies <- lapply(parts, `[[`, "frequencies")
  sizes <- if (quo_is_null(counts)) as.double(rows) else vapply(frequencies, sum, 1)
  check_sizes(sizes, split$names, call)
  list(
    frames = frames, frequencies = frequencies, rows = rows, sizes = sizes, names = split$names,
    args = args, by = split$by
  )
}

check_population_arguments <- function(lacks_df1, lacks_df2, by, groups, call) {
  if (lacks_df1 || lacks_df2 == quo_is_null(by)) {
    stop_druid(
      "Give either two data frames, {.arg df1} and {.arg df2}, or one and a column to split it
       {.arg by}.",
      "argument", call
    )
  }
  if (!is.null(groups) && quo_is_null(by)) {
    stop_druid("{.arg groups} needs {.arg by}, the column that holds them.", "argument", call)
  }
}

population_names <- function(written) {
  names <- vapply(written, function(code) if (is.symbol(code)) as.character(code) else "", "")
  if (all(grepl("^[^.]", names)) && names[[1]] != names[[2]]) names else c("df1", "df2")
}

check_sizes <- function(sizes, names, call) {
  if (any(sizes >= 2^32)) {
    stop_druid(
      "{.val {names[sizes >= 2^32][1]}} has {format_count(max(sizes))} rows. A population must have
       fewer than 2^32.",
      "size", call
    )
  }
}

# Positions of the columns that a tidyselect quosure chooses.
select_columns <- function(selection, frame, arg, call) {
  withCallingHandlers(
    tidyselect::eval_select(selection, frame, allow_rename = FALSE, error_call = NULL),
    error = function(error) {
      stop_druid("Cannot select the columns of {.arg {arg}}.", "selection", call, parent = error)
    }
  )
}

select_column <- function(selection, frame, arg, call) {
  # A bare name is by far the commonest, and tidyselect costs as much as a small search.
  code <- quo_get_expr(selection)
  is_name <- is.symbol(code) || is_string(code)
  position <- if (is_name) match(as.character(code), names(frame)) else NA
  if (is.na(position)) {
    position <- select_columns(selection, frame, arg, call)
  }
  if (length(position) != 1) {
    stop_druid("{.arg {arg}} must name one column, not {length(position)}.", "selection", call)
  }
  unname(position)
}

drop_column <- function(frame, position) {
  vctrs::new_data_frame(.subset(frame, -position), n = nrow(frame))
}

slice_part <- function(part, rows) {
  list(frame = vctrs::vec_slice(part$frame, rows), frequencies = part$frequencies[rows])
}

# Rows that are counted 0 times must not give a column its type or its values.
drop_uncounted <- function(part) {
  if (any(part$frequencies == 0)) slice_part(part, which(part$frequencies > 0)) else part
}

# Moves the `counts` column out of the frame.
take_frequencies <- function(frame, counts, arg, call) {
  part <- list(frame = frame)
  if (!quo_is_null(counts)) {
    position <- select_column(counts, frame, "counts", call)
    frequencies <- read_frequencies(frame[[position]], names(frame)[[position]], arg, call)
    part <- list(frame = drop_column(frame, position), frequencies = frequencies)
  }
  if (nrow(frame) == 0 || identical(sum(part$frequencies), 0)) {
    stop_druid(
      "{.arg {arg}} has no rows{if (nrow(frame) > 0) ' with a count above 0'}.", "data", call
    )
  }
  part
}

read_frequencies <- function(x, name, arg, call) {
  column <- read_column(x, name, arg, call)
  values <- if (column$kind == "number") as.double(unclass(column$values)) else NA
  bad <- values[!is.finite(values) | values < 0 | values != trunc(values)]
  if (length(bad) > 0) {
    stop_druid(
      c(
        "{.arg counts} must be whole numbers, 0 or more, but column {.val {name}} of {.arg {arg}}
         holds {if (column$kind == 'number') bad[[1]] else describe_kind(column$kind)}.",
        i = "They say how often each row occurred. Sampling weights would falsify the p-values."
      ),
      "counts", call
    )
  }
  values
}

split_population <- function(whole, by, groups, usual_groups, call) {
  position <- select_column(by, whole$frame, "by", call)
  name <- names(whole$frame)[[position]]
  column <- read_column(whole$frame[[position]], name, "df1", call)
  grouping <- read_grouping(column, whole$frequencies)
  chosen <- choose_groups(grouping, groups %||% usual_among(usual_groups, grouping), name, call)
  report_ungrouped(sum(is.na(grouping$group) & (whole$frequencies %||% 1) > 0), name)
  whole$frame <- drop_column(whole$frame, position)
  list(
    parts = lapply(chosen, function(group) slice_part(whole, which(grouping$group == group))),
    names = grouping$labels[chosen],
    by = name
  )
}

usual_among <- function(usual_groups, grouping) {
  if (length(usual_groups) == 2 && all(usual_groups %in% grouping$labels)) usual_groups
}

report_ungrouped <- function(n, name) {
  if (n > 0) {
    inform_druid(
      "Left out {format_count(n)} {cli::qty(min(n, 2))}row{?s} where {.val {name}} is missing.",
      "missing_group"
    )
  }
}

# Each row's `group`, and each group's value as text (`codes`) and as it is shown (`labels`).
read_grouping <- function(column, frequencies = NULL) {
  counted <- column
  if (!is.null(frequencies)) {
    counted$values <- column$values[frequencies > 0]
  }
  if (column$kind == "text") {
    values <- unique(text_key(used_labels(counted)))
    group <- match(text_key(column$labels), values)[column$values]
  } else {
    values <- unique(counted$values)
    values <- values[!is.na(values)]
    group <- match(unclass(column$values), unclass(values))
  }
  codes <- as.character(values)
  labels <- names(column$value_labels)[match(values, column$value_labels)] %||% codes
  list(group = group, codes = codes, labels = ifelse(is.na(labels), codes, labels))
}

choose_groups <- function(grouping, groups, name, call) {
  ordered <- order(grouping$labels, method = "radix")
  if (is.null(groups) && length(ordered) == 2) {
    return(ordered)
  }
  if (!is.null(groups) && (!is.atomic(groups) || length(groups) != 2)) {
    stop_argument(groups, "groups", "two values of `by`", call)
  }
  wanted <- text_key(as.character(groups))
  chosen <- match(wanted, grouping$labels)
  chosen[is.na(chosen)] <- match(wanted, grouping$codes)[is.na(chosen)]
  if (length(chosen) != 2 || anyNA(chosen) || chosen[[1]] == chosen[[2]]) {
    stop_groups(grouping$labels[ordered], groups, name, call)
  }
  chosen
}

stop_groups <- function(labels, groups, name, call) {
  stop_druid(
    c(
      if (is.null(groups)) {
        "{.arg by} must give two populations, not {length(labels)}."
      } else {
        "{.arg groups} must be two different values of {.arg by}, not {.val {groups}}."
      },
      i = "Column {.val {name}} holds {if (length(labels) == 0) 'no value'}{.val {labels}}.",
      i = if (length(labels) >= 2) {
        "Choose two, as in {.code groups = c({toString(string_text(labels[1:2]))})}."
      } else {
        "Use a column with two values, or choose two of several with {.arg groups}."
      }
    ),
    "groups", call
  )
}
