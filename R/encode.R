# The one encoder, which turns columns into levels. README.md has a glossary.

# Encodes the columns `names` of `data`, which comes from read_populations() or one_frame(). Returns
# their `schemes`, and `parts` in which each frame has become a `table`.
encode_columns <- function(data, names, cuts, engine, call) {
  if (!is.null(data$db)) {
    data <- fetch_coded(data, names, cuts)
  }
  parts <- data$parts
  args <- character()
  cells <- encoded <- column_cells(parts, names, call)
  frequencies <- vector("list", length(parts))
  for (p in seq_along(parts)) {
    args[[p]] <- parts[[p]]$arg
    frequencies[p] <- list(parts[[p]]$frequencies)
    names(encoded[[p]]) <- NULL
  }
  schemes <- vector("list", length(names))
  columns <- vector("list", length(parts))
  for (i in seq_along(names)) {
    if (!is.null(scheme <- data$codings[[i]]$scheme)) {
      encoded[[1]][[i]] <- encode_codes(cells[[1]][[i]], scheme)
    } else {
      name <- names[[i]]
      for (p in seq_along(args)) columns[[p]] <- read_column(cells[[p]][[i]], name, args[[p]], call)
      columns <- align_columns(columns, name, args, call)
      scheme <- column_scheme(
        columns, name, cuts, cell_distribution(columns, frequencies, engine), call
      )
      for (p in seq_along(parts)) encoded[[p]][[i]] <- encode_column(columns[[p]], scheme)
    }
    schemes[[i]] <- scheme
  }
  for (p in seq_along(parts)) {
    part <- parts[[p]]
    parts[[p]] <- c(
      encoded_part(encoded[[p]], vec_size(part$frame), part$population, part$frequencies),
      list(arg = part$arg, roles = part$roles)
    )
  }
  list(schemes = schemes, parts = parts)
}

# For each of `parts`, a list of the columns `names`.
column_cells <- function(parts, names, call) {
  cells <- vector("list", length(parts))
  for (p in seq_along(parts)) {
    frame <- unclass(parts[[p]]$frame)
    cells[[p]] <- frame[find_columns(names, frame, parts[[p]]$arg, call)]
  }
  cells
}

# How encode_columns() is to choose levels.
# - `numbers(distribution, scheme)` cuts numbers, dates and times; see R/bins.R.
# - `missing`: with "level" a missing cell gets the level after the values. With "as_is" only a
#   factor's NA level does, since R tells the two apart.
# - `labels(columns)` lists the labels of a text column, in the order of their levels.
# - A database may merge the labels that are not among `literals(name, kind)`, and that have fewer
#   than `least_rows(name, n_missing)` in every population. If that is NULL, no number is enough.
new_cuts <- function(numbers, missing = "omit", labels = all_labels,
                     literals = function(name, kind, units = NULL) NULL,
                     least_rows = function(name, n_missing) 1) {
  list(
    numbers = numbers, missing = missing, labels = labels, literals = literals,
    least_rows = least_rows
  )
}

all_labels <- function(columns) {
  labels <- NULL
  for (column in columns) labels <- c(labels, column$labels)
  labels
}

# Those in use. Unless they have an order, sorting them settles ties whatever the order of the rows.
sorted_labels <- function(columns) {
  labels <- unique(text_key(unlist(lapply(columns, used_labels))))
  if (isTRUE(columns[[1]]$ordered)) labels else sort(labels, method = "radix")
}

encoded_part <- function(columns, n_rows, population = 1L, frequencies = NULL) {
  table <- list(columns = columns, n_rows = n_rows)
  list(table = table, population = population, frequencies = frequencies)
}

# The `parts`, encoded with their rows alone, for a binding that takes one column's cells apart.
without_columns <- function(parts) {
  lapply(parts, function(part) {
    encoded_part(list(), nrow(part$frame), part$population, part$frequencies)
  })
}

# `encoded` with only some of its columns.
pick_encoded <- function(encoded, columns) {
  for (p in seq_along(encoded$parts)) {
    encoded$parts[[p]]$table$columns <- encoded$parts[[p]]$table$columns[columns]
  }
  list(schemes = encoded$schemes[columns], parts = encoded$parts)
}

# The levels that `columns`, one for each part, share. `distribution` is used for numbers only.
column_scheme <- function(columns, name, cuts, distribution, call) {
  first <- columns[[1]]
  last <- columns[[length(columns)]]
  scheme <- list(
    name = name, kind = first$kind, missing = cuts$missing,
    zone = if (identical(first$zone, last$zone)) first$zone,
    value_labels = shared_value_labels(first$value_labels, last$value_labels, name, call)
  )
  if (first$kind == "duration") {
    scheme$units <- if (first$units == last$units) first$units
    scheme$clock <- isTRUE(first$clock) && isTRUE(last$clock)
  }
  c(scheme, switch(first$kind,
    text = text_scheme(columns, cuts$labels(columns)),
    logical = list(n_values = 2L),
    cuts$numbers(distribution, scheme)
  ))
}

# `orders` holds the different orders of the labels, if every part that has labels orders them.
text_scheme <- function(columns, labels) {
  spellings <- unique.default(labels[!is.na(labels)])
  keys <- text_key(spellings)
  keys <- if (identical(keys, spellings)) keys else unique(keys)
  orders <- NULL
  has_na_level <- FALSE
  for (column in columns) {
    has_na_level <- any(has_na_level, column$has_na_level)
    if (any(column$ordered)) {
      orders <- unique(c(orders, list(setdiff(column$keys, NA))))
    }
  }
  lacks_order <- function(column) !isTRUE(column$ordered) && !is_blank(column)
  c(
    list(
      n_values = length(keys), labels = keys, spellings = spellings, has_na_level = has_na_level
    ),
    if (!is.null(orders) && !any(vapply(columns, lacks_order, NA))) list(orders = orders)
  )
}

scheme_names <- function(schemes) {
  vapply(schemes, `[[`, "", "name")
}

# Whether a run of a scheme's levels means something.
has_order <- function(scheme) {
  !is.null(scheme$points) || length(scheme$orders) == 1
}

encode_column <- function(column, scheme) {
  na_level <- if (scheme$missing == "omit") NA_integer_ else scheme$n_values + 1L
  slot_levels <- switch(scheme$kind,
    text = match(column$keys, scheme$labels, nomatch = na_level),
    logical = 1:2,
    scheme$slot_levels
  )
  encode_slots(column, slot_levels, scheme)
}

# See EncodedColumn in src/core/encoded_table.h. Here levels count from 1, and NA is missing.
encode_slots <- function(column, slot_levels, scheme, points = scheme$points) {
  n_levels <- scheme$n_values + (scheme$missing != "omit")
  list(
    values = column$values, points = points, n_levels = n_levels,
    slot_levels = c(slot_levels, if (scheme$missing == "level") n_levels else NA_integer_),
    kind = column$kind, labels = column$labels
  )
}
