# Brings back the distinct rows of a source, with their counts.
#
# A column with a few values is grouped as it is, which needs no pass of its own. Any other
# gets a *coding* from `code_column(i)`: a list whose `sql` gives whole numbers from 1, or NULL for
# a missing cell. A coding without `sql` says that the column must be grouped as it is after all.
# The first rows suggest which columns need one, and the result shows whether they were right.

has_few_values <- function(values) {
  is_text <- is.character(values) || is.factor(values)
  most_labels <- 30
  vctrs::vec_unique_count(values) <= if (is_text) most_labels else most_discrete_values + 1
}

# Returns the `codings`, and the `rows` from `fetch()`, which may be NULL.
fetch_distinct_rows <- function(source, code_column, fetch = fetch_rows) {
  codings <- vector("list", length(source$names))
  uncoded <- function(frames) {
    Filter(function(i) {
      is.null(codings[[i]]) && !all(vapply(frames, function(frame) has_few_values(frame[[i]]), NA))
    }, seq_along(codings))
  }
  is_wasteful <- function(chunk) length(uncoded(list(chunk))) > 0
  wanted <- uncoded(probe_source(source))
  repeat {
    for (i in wanted) {
      source$db$engine$progress("Summarising columns", (i - 1) / length(codings))
      codings[[i]] <- code_column(i)
    }
    source$db$engine$progress("Grouping rows", 0)
    rows <- fetch(source, first_grouping_sql(source, codings), is_wasteful)
    wanted <- if (isFALSE(attr(rows, "is_whole"))) uncoded(list(rows))
    if (length(wanted) == 0) break
  }
  if (!is.null(rows)) {
    check_lazy_sizes(source, rows)
    is_raw <- which(vapply(codings, function(coding) is.null(coding$sql), NA))
    rows[is_raw] <- Map(as_collected, rows[is_raw], source$readings[is_raw])
  }
  list(codings = codings, rows = rows)
}

check_lazy_sizes <- function(source, rows) {
  if (any(sum_weights(rows$population, length(source$sizes), rows$weight) != source$sizes)) {
    stop_changed(source$db)
  }
}

# It is much quicker to tell the populations apart once for each group than once for each row.
first_grouping_sql <- function(source, codings = vector("list", length(source$names))) {
  db <- source$db
  totals <- c(weight = size_sql(db, source$is_weighted))
  if (is.null(source$late)) {
    return(grouping_sql(source, codings, totals))
  }
  source$from <- source$unsplit
  aliases <- c(column_aliases(codings), "population", names(totals))
  selected <- replace(name_sql(db, aliases), aliases == "population", source$late)
  write_sql(
    db, "SELECT %s FROM (%s) AS [unsplit] WHERE %s IS NOT NULL", select_sql(db, selected, aliases),
    grouping_sql(source, codings, totals), source$late
  )
}

grouping_sql <- function(source, codings, totals = c(weight = sum_sql(source$db))) {
  db <- source$db
  aliases <- c(column_aliases(codings), "population", "weight")
  keys <- name_sql(db, aliases)
  grouped <- toString(keys[-length(keys)])
  for (i in seq_along(codings)) keys[[i]] <- codings[[i]]$sql %||% keys[[i]]
  write_sql(
    db, "SELECT %1$s, %2$s FROM (SELECT %3$s FROM %4$s) AS [coded] GROUP BY %1$s",
    grouped, select_sql(db, totals), select_sql(db, keys, aliases), source$from
  )
}

# Text is held as codes from the moment it arrives. A result of several chunks is dropped at the
# first that `is_wasteful()`, and then only that chunk is returned.
fetch_rows <- function(source, query, is_wasteful = function(chunk) FALSE) {
  db <- source$db
  chunks <- list()
  bytes <- 0
  rows_seen <- 0
  is_whole <- TRUE
  ask_in_chunks(db, query, function(chunk) {
    chunk[] <- lapply(chunk, function(x) if (is.character(x)) as_codes(x) else x)
    rows_seen <<- rows_seen + sum(chunk$weight)
    db$engine$progress("Receiving distinct rows", min(rows_seen / sum(source$sizes), 1))
    is_whole <<- rows_seen >= sum(source$sizes) || !is_wasteful(chunk)
    chunks <<- c(if (is_whole) chunks, list(chunk))
    # The chunks are copied once when they are joined.
    bytes <<- bytes + 2 * as.double(utils::object.size(chunk))
    if (bytes > db$engine$max_bytes) {
      stop(errorCondition("Too many distinct rows.", class = "druid::MemoryLimit"))
    }
    is_whole
  })
  if (length(chunks) == 0) {
    stop_changed(db)
  }
  columns <- lapply(set_names(names(chunks[[1]])), function(name) {
    vctrs::vec_c(!!!lapply(chunks, `[[`, name))
  })
  columns$population <- as.integer(columns$population)
  new_data_frame(columns, is_whole = is_whole)
}

as_codes <- function(text) {
  coded <- cpp_code_strings(text)
  labels <- unique(coded$labels[!is.na(coded$labels)])
  structure(match(coded$labels, labels)[coded$values], levels = labels, class = "factor")
}
