# What a result's record calls its populations.

# Those from name_populations(), or else those that they were read with.
shown_names <- function(record) {
  record$labels %||% record$populations
}

short_population_labels <- function(record) {
  plain_text(shown_names(record))
}

is_named_by_column <- function(record) {
  !is.null(record$by) && is.null(record$labels)
}

population_labels <- function(record) {
  names <- short_population_labels(record)
  if (is_named_by_column(record)) paste(plain_text(record$by), "=", names) else names
}

# Keeps what tells two populations apart when their labels are long.
population_legend <- function(record) {
  names <- short_labels(short_population_labels(record))
  if (!is_named_by_column(record)) {
    return(names)
  }
  paste(short_labels(plain_text(record$by), 20), "=", names)
}

# Two populations with their sizes, and with the `rows` that they were counted from if those differ.
describe_pair <- function(record, rows = record$sizes) {
  sizes <- vapply(record$sizes, count_of, "", "row")
  is_counted <- which(record$sizes != rows)
  sizes[is_counted] <- paste(sizes, "counted from", format_count(rows))[is_counted]
  paste0(population_labels(record), " (", sizes, ")", collapse = " against ")
}
