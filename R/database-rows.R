# Brings back the distinct rows of a source, with their counts.
#
# A column with a few plain values is grouped as it is, which needs no pass of its own. Any other
# gets a *coding* from `code_column(i)`: a list whose `sql` gives whole numbers from 1, or NULL for
# a missing cell. A coding without `sql` says that the column must be grouped as it is after all.
# The first rows suggest which columns need one, and the result shows whether they were right.

# Whether grouping by these values as they are loses nothing. `literals` is text they must match.
are_plain <- function(values, literals = NULL) {
  if (!is.character(values) && !is.factor(values)) {
    return(vctrs::vec_unique_count(values) <= most_discrete_values + 1)
  }
  labels <- unique(c(if (is.factor(values)) levels(values) else unique(values), literals))
  most_labels <- 30
  length(labels) <= most_labels && !may_collate_together(labels[!is.na(labels)])
}

# Under a collation that equates two labels, each group shows either one. Only the database can say.
may_collate_together <- function(labels) {
  any(grepl("[^ -~]", labels, useBytes = TRUE)) ||
    anyDuplicated(gsub("[^a-z1-9]", "", tolower(gsub("(?<=[1-9])0", "o", labels, perl = TRUE)))) > 0
}

# Returns the `codings`, and the `rows` from `fetch()`, which may be NULL.
fetch_distinct_rows <- function(source, code_column, literals = NULL, fetch = fetch_rows) {
  codings <- vector("list", length(source$names))
  uncoded <- function(frames) {
    Filter(function(i) {
      is.null(codings[[i]]) &&
        !all(vapply(frames, function(frame) are_plain(frame[[i]], literals[[i]]), NA))
    }, seq_along(codings))
  }
  is_wasteful <- function(chunk) length(uncoded(list(chunk))) > 0
  wanted <- uncoded(source$probe)
  repeat {
    for (i in wanted) {
      source$db$engine$progress("Summarising columns", (i - 1) / length(codings))
      codings[[i]] <- code_column(i)
    }
    source$db$engine$progress("Grouping rows", 0)
    rows <- fetch(source, first_grouping_sql(source, codings), is_wasteful)
    wanted <- if (!is.null(rows)) uncoded(list(rows))
    if (isTRUE(attr(rows, "is_whole"))) {
      # Rows that have all arrived are worth another pass only to settle a collation.
      wanted <- Filter(function(i) {
        is.factor(rows[[i]]) && may_collate_together(union(levels(rows[[i]]), literals[[i]]))
      }, wanted)
    }
    if (length(wanted) == 0) break
  }
  sizes <- source$sizes
  if (!is.null(rows) && any(sum_weights(rows$population, length(sizes), rows$weight) != sizes)) {
    stop_changed(source$db)
  }
  list(codings = codings, rows = rows)
}

# It is much quicker to tell the populations apart once for each group than once for each row.
first_grouping_sql <- function(source, codings) {
  db <- source$db
  total <- if (source$is_weighted) sum_sql(db) else sprintf("CAST(COUNT(*) AS %s)", db$double)
  if (is.null(source$late)) {
    return(grouping_sql(source, codings, total))
  }
  source$from <- source$unsplit
  paste(
    "SELECT", toString(c(column_aliases(codings), paste(source$late, "AS population"), "weight")),
    "FROM (", grouping_sql(source, codings, total), ") AS unsplit WHERE", source$late, "IS NOT NULL"
  )
}

grouping_sql <- function(source, codings, total = sum_sql(source$db)) {
  aliases <- column_aliases(codings)
  keys <- vapply(seq_along(codings), function(i) codings[[i]]$sql %||% aliases[[i]], "")
  grouped <- toString(c(aliases, "population"))
  paste(
    "SELECT", grouped, ",", total, "AS weight FROM (SELECT",
    toString(c(sprintf("%s AS %s", keys, aliases), "population", "weight")), "FROM", source$from,
    ") AS coded GROUP BY", grouped
  )
}

# Text is held as codes from the moment it arrives. A result of several chunks is dropped at the
# first that `is_wasteful()`, and then only that chunk is returned.
fetch_rows <- function(source, query, is_wasteful) {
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
    bind_cells(lapply(chunks, `[[`, name))
  })
  columns$population <- as.integer(columns$population)
  vctrs::new_data_frame(columns, is_whole = is_whole)
}

as_codes <- function(text) {
  coded <- cpp_code_strings(text)
  labels <- unique(coded$labels[!is.na(coded$labels)])
  structure(match(coded$labels, labels)[coded$values], levels = labels, class = "factor")
}

# SQLite's chunks can differ in type, since its columns can.
bind_cells <- function(chunks) {
  is_long <- vapply(chunks, inherits, NA, "integer64")
  if (any(is_long) && any(vapply(chunks[!is_long], is.double, NA))) {
    chunks <- lapply(chunks, as.double)
  }
  vctrs::vec_c(!!!chunks)
}
