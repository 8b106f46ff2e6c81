# The encoder turns columns into levels. A *scheme* says what a column's levels mean; an *encoded
# column* tells the core how to read one frame's cells as those levels (see EncodedColumn in
# src/core/encoded_table.h).

# `slot_levels` counts from 1, with NA for missing, and ends with the level of a missing cell.
encoded_column <- function(values, slot_levels, n_levels, points = NULL) {
  list(values = values, points = points, slot_levels = slot_levels, n_levels = n_levels)
}

encoded_table <- function(columns, n_rows, frequencies = NULL, population = 1L) {
  list(columns = columns, n_rows = n_rows, frequencies = frequencies, population = population)
}

# Returns the columns' `schemes` and a table for each population.
encode_populations <- function(populations, names, bins, missing, engine, call) {
  frames <- populations$frames
  positions <- lapply(frames, function(frame) match(text_key(names), text_key(names(frame))))
  encoded <- lapply(seq_along(names), function(i) {
    columns <- lapply(1:2, function(p) {
      read_column(
        .subset2(frames[[p]], positions[[p]][[i]]), names[[i]], populations$args[[p]], call
      )
    })
    columns <- align_columns(columns, names[[i]], populations$args, call)
    scheme <- column_scheme(
      columns, names[[i]], missing == "level", bins,
      distribution = tally_distribution(columns, populations$frequencies, engine),
      call = call
    )
    list(scheme, encode_column(columns[[1]], scheme), encode_column(columns[[2]], scheme))
  })
  tables <- lapply(1:2, function(p) {
    columns <- lapply(encoded, `[[`, p + 1)
    encoded_table(columns, nrow(populations$frames[[p]]), populations$frequencies[[p]], p)
  })
  list(schemes = lapply(encoded, `[[`, 1), tables = tables)
}

# The levels that `columns`, one for each frame, share. `distribution` is used for numbers only.
column_scheme <- function(columns, name, missing_is_level, bins, distribution, call) {
  kind <- columns[[1]]$kind
  value_labels <- shared_value_labels(columns, name, call)
  scheme <- switch(kind,
    text = text_scheme(columns),
    logical = list(n_values = 2L),
    number_scheme(distribution, kind, bins, length(value_labels))
  )
  zones <- unique(lapply(columns, `[[`, "zone"))
  c(scheme, list(
    name = name,
    kind = kind,
    zone = if (length(zones) == 1) zones[[1]],
    value_labels = value_labels,
    missing_level = if (missing_is_level) scheme$n_values + 1L else NA_integer_
  ))
}

text_scheme <- function(columns) {
  labels <- unlist(lapply(columns, `[[`, "labels"))
  spellings <- unique(labels[!is.na(labels)])
  keys <- text_key(spellings)
  is_first <- if (identical(keys, spellings)) TRUE else !duplicated(keys)
  list(
    n_values = length(keys[is_first]),
    labels = keys[is_first],
    spellings = spellings,
    has_na_level = any(unlist(lapply(columns, `[[`, "has_na_level")))
  )
}

shared_value_labels <- function(columns, name, call) {
  codes <- unlist(lapply(columns, `[[`, "value_labels"))
  if (is.null(codes)) {
    return(NULL)
  }
  codes <- codes[!duplicated(paste(codes, names(codes)))]
  clash <- codes[codes %in% codes[anyDuplicated(unname(codes))]]
  if (length(clash) > 0) {
    stop_druid(
      c(
        "In column {.val {name}}, the code {.val {clash[[1]]}} stands for {.val {names(clash)}}.",
        i = "To compare by label, convert the column in both frames with {.fn haven::as_factor}."
      ),
      "value_labels", call
    )
  }
  codes
}

encode_column <- function(column, scheme) {
  slot_levels <- switch(scheme$kind,
    text = match(text_key(column$labels), scheme$labels, nomatch = scheme$missing_level),
    logical = 1:2,
    scheme$slot_levels
  )
  n_levels <- scheme$n_values + !is.na(scheme$missing_level)
  encoded_column(column$values, c(slot_levels, scheme$missing_level), n_levels, scheme$points)
}
