# The one reader: populations from two tables, or from one and `by`, which may give up to `most`.
# `roles` holds quosures for the columns that are not to be compared: `counts`, `by` and any others.
# `written` is `df1` and `df2` as the caller wrote them. `usual_groups` is tried when `groups` is
# NULL.
#
# Returns the populations' `names`, `rows` as given and `sizes` (rows times frequencies), the name
# of the `by` column and any `pools` of its values (see R/groups.R), `db` for lazy tables, and a
# *part* for each table: its `frame`, the `arg` that errors name, the `roles` taken out of the frame
# and their `role_names`, its `frequencies`, and its `population`, which is one number or one for
# each row. Columns are copied only to drop rows.
read_populations <- function(df1, df2, roles, groups, written, engine, call, usual_groups = NULL,
                             most = 2) {
  for (role in names(roles)) if (quo_is_null(roles[[role]])) roles[[role]] <- NULL
  has_by <- !is.null(roles$by)
  check_population_arguments(missing(df1), missing(df2), has_by, groups, call)
  tables <- if (has_by) list(df1 = df1) else list(df1 = df1, df2 = df2)
  db <- if (is_lazy_table(df1) || !has_by && is_lazy_table(df2)) {
    shared_database(tables, engine, call)
  }
  parts <- list()
  rows <- sizes <- NULL
  for (p in seq_along(tables)) {
    part <- c(read_part(tables[[p]], names(tables)[[p]], roles, db, call), population = p)
    if (has_by) part <- split_part(part, groups, usual_groups, most, call)
    own <- add_up(part, part$n_rows)
    rows <- c(rows, own)
    sizes <- c(sizes, if (is.null(part$frequencies)) own else add_up(part, part$frequencies))
    parts[[p]] <- if (is.null(db)) drop_unused_rows(part) else part
  }
  names <- if (has_by) parts[[1]]$groups else population_names(written)
  check_sizes(sizes, names, call)
  list(
    parts = parts, names = names,
    rows = as.integer(replace(rows, rows > .Machine$integer.max, NA)), sizes = sizes,
    by = parts[[1]]$role_names$by, pools = parts[[1]]$pools, db = db
  )
}

# One frame whose rows belong to no populations, as encode_columns() takes it.
one_frame <- function(frame, arg, frequencies = NULL) {
  list(parts = list(list(frame = frame, arg = arg, population = 1L, frequencies = frequencies)))
}

check_population_arguments <- function(lacks_df1, lacks_df2, has_by, groups, call) {
  if (lacks_df1 || lacks_df2 != has_by) {
    stop_druid(
      "Give either two data frames, {.arg df1} and {.arg df2}, or one and a column to split it
       {.arg by}.",
      "argument", call
    )
  }
  if (!is.null(groups) && !has_by) {
    stop_druid("{.arg groups} needs {.arg by}, the column that holds them.", "argument", call)
  }
}

read_part <- function(table, arg, roles, db, call) {
  none <- if (!is.null(db)) with_database(db, dplyr::collect(utils::head(dplyr::ungroup(table), 0)))
  frame <- as_frame(none %||% table, arg, call)
  part <- list(arg = arg, roles = list(), role_names = list())
  for (role in names(roles)) {
    position <- select_column(roles[[role]], frame, role, call)
    part$roles[[role]] <- .subset2(frame, position)
    part$role_names[[role]] <- names(frame)[[position]]
    frame <- new_data_frame(.subset(frame, -position), n = nrow(frame))
  }
  part$frame <- frame
  if (!is.null(db)) {
    part <- tally_lazy_part(db, part, table)
  } else if (!is.null(roles$counts)) {
    part$frequencies <- read_frequencies(part$roles$counts, part$role_names$counts, arg, call)
  }
  if (sum(part$frequencies %||% vec_size(frame)) == 0) {
    stop_druid(
      "{.arg {arg}} has no rows{if (!is.null(roles$counts)) ' with a count above 0'}.", "data", call
    )
  }
  part
}

# The sum of `weights`, or else the number of rows, in each of a part's populations.
add_up <- function(part, weights) {
  if (is.null(part$groups)) {
    return(as.double(sum(weights %||% vec_size(part$frame))))
  }
  n <- length(part$groups)
  if (is.null(weights)) {
    return(as.double(tabulate(part$population, n)))
  }
  sum_weights(replace(part$population, part$left_out, n + 1L), n + 1L, weights)[-(n + 1L)]
}

# Rows of no population, or counted 0 times, must not give a column its type or its values.
drop_unused_rows <- function(part) {
  unused <- c(part$left_out, if (!is.null(part$frequencies)) which(part$frequencies == 0))
  if (length(unused) > 0) {
    used <- seq_len(vec_size(part$frame))[-unused]
    part$frame <- vctrs::vec_slice(part$frame, used)
    part$roles <- lapply(part$roles, vctrs::vec_slice, used)
    part$frequencies <- part$frequencies[used]
    part$population <- if (is.null(part$groups)) part$population else part$population[used]
  }
  part
}

population_names <- function(written) {
  names <- if (is.symbol(written[[1]]) && is.symbol(written[[2]])) {
    c(as.character(written[[1]]), as.character(written[[2]]))
  }
  are_usable <- !is.null(names) && !any(startsWith(names, "."), names[[1]] == names[[2]])
  if (are_usable) names else c("df1", "df2")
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
select_columns <- function(selection, frame, arg, call, hint = NULL) {
  withCallingHandlers(
    tidyselect::eval_select(selection, frame, allow_rename = FALSE, error_call = NULL),
    error = function(error) {
      message <- c("Cannot select the columns of {.arg {arg}}.", i = if (!is.null(hint)) "{hint}")
      stop_druid(message, "selection", call, parent = error)
    }
  )
}

select_column <- function(selection, frame, arg, call) {
  # A bare name is by far the commonest, and tidyselect costs as much as a small search.
  code <- quo_get_expr(selection)
  is_name <- is.symbol(code) || is_string(code)
  position <- if (is_name) match(as.character(code), names(frame)) else NA
  if (is.na(position)) {
    hint <- if (is_name) absent_column_hint(as.character(code), names(frame))
    position <- select_columns(selection, frame, arg, call, hint)
  }
  if (length(position) != 1) {
    stop_druid("{.arg {arg}} must name one column, not {length(position)}.", "selection", call)
  }
  unname(position)
}

# A file that was read with the wrong separator, or from above its header, shows in its names.
absent_column_hint <- function(name, names) {
  near <- near_names(name, names)
  if (length(near) > 0) {
    sprintf("Should these be the same? %s.", near)
  } else {
    cli::format_inline("The table has {length(names)} column{?s}: {.val {names}}.")
  }
}

read_frequencies <- function(x, name, arg, call) {
  column <- read_column(x, name, arg, call)
  values <- if (column$kind == "number") as.double(unclass(column$values)) else NA
  are_counts <- !anyNA(values) && min(values, 0) == 0 && max(values, 0) < Inf &&
    (is.integer(column$values) || identical(values, trunc(values)))
  bad <- if (!are_counts) values[!is.finite(values) | values < 0 | values != trunc(values)]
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
