# Ways to cut numbers, for new_cuts(). Each returns the `points` that bound the levels, their number
# as `n_values`, and the level of each slot: the gap below each point, the point itself, and the gap
# above the last.

# Numbers with at most this many distinct values (a rating, a month) are not binned.
most_discrete_values <- 12

# A column in memory, as the cuts take it. A database answers their questions instead: see
# lazy_distribution(), and Distribution in src/core/distribution.h.
cell_distribution <- function(columns, frequencies, engine) {
  list(values = lapply(columns, `[[`, "values"), frequencies = frequencies, engine = engine)
}

cut_in_bins <- function(bins) {
  given <- given_cuts(bins)
  bins <- bin_count(bins)
  function(distribution, scheme) {
    points <- if (length(given) > 0) given[[text_key(scheme$name)]]
    if (is.null(points)) {
      most_values <- max(most_discrete_values + length(scheme$value_labels), bins)
      return(cpp_bin_numbers(distribution, scheme$kind, most_values, bins))
    }
    points <- plain_numbers(points)
    cpp_cut_at_points(distribution, scheme$kind, points[is.finite(points)])
  }
}

# A level for each value, or NULL if there are many.
cut_few_values <- function(distribution, scheme) {
  cpp_bin_numbers(distribution, scheme$kind, most_discrete_values + length(scheme$value_labels), 0)
}

# A level for each value, from its point up to the `highs` of its copies. Its conditions are
# thresholds that `fall_between` two values.
cut_every_value <- function(distribution, scheme) {
  values <- cpp_list_values(distribution, scheme$kind)
  n <- length(values$lows)
  gaps <- replace(seq_len(n), values$lows == values$highs, NA)
  list(
    n_values = n, points = values$lows, highs = values$highs,
    slot_levels = c(NA, rbind(seq_len(n), gaps)), fall_between = TRUE
  )
}

# A level for each slot of the `literals`. If there are `coarser` cuts, their points count too, and
# `coarse` holds their result, with the level there of each level here as `merged`.
cut_at_literals <- function(literals, coarser = NULL) {
  function(distribution, scheme) {
    coarse <- if (!is.null(coarser)) coarser(distribution, scheme)
    own <- literals(scheme$name, scheme$kind, scheme$units)
    points <- sort.int(unique(as.double(c(own, coarse$points))))
    if (!is.null(coarse)) {
      gaps <- 2L * findInterval(points, coarse$points) + 1L
      coarse$merged <- coarse$slot_levels[c(1L, rbind(gaps - points %in% coarse$points, gaps))]
    }
    n_slots <- 2L * length(points) + 1L
    list(n_values = n_slots, points = points, slot_levels = seq_len(n_slots), coarse = coarse)
  }
}
