# Ways to cut numbers, for new_cuts(). Each returns the `points` that bound the levels, their number
# as `n_values`, and the level of each slot: the gap below each point, the point itself, and the gap
# above the last.

# Numbers with at most this many distinct values (a rating, a month) are not binned.
most_discrete_values <- 12

# Cutting asks only these questions of a column, so a database can answer them as well:
# - `total()`: the number of known cells;
# - `few(limit)`: the sorted distinct values, or NULL if there are more than `limit`;
# - `at(ranks)`: the values at those ranks, counted from 1;
# - `ranks(value)`: how many cells lie below a value from the last `at()`, and how many up to it.
# In memory it also has the column's `values` in each part.
tally_distribution <- function(columns, frequencies, engine) {
  values <- lapply(columns, `[[`, "values")
  most_tallied <- 2000
  tally <- cpp_tally_numbers(values, frequencies, engine, most_tallied)
  if (length(tally$numbers) > most_tallied) {
    return(ranked_distribution(values, frequencies, engine, most_tallied))
  }
  numbers <- tally$numbers
  below <- cumsum(c(0, tally$rows))
  list(
    values = values,
    total = function() below[[length(below)]],
    few = function(limit) if (length(numbers) <= limit) numbers,
    at = function(ranks) numbers[.bincode(ranks, below)],
    ranks = function(value) below[match(value, numbers) + 0:1]
  )
}

# For a column with over `n_seen` distinct values, which is sorted only if they are all wanted.
ranked_distribution <- function(values, frequencies, engine, n_seen = Inf) {
  found <- NULL
  list(
    values = values,
    total = function() cpp_rank_numbers(values, frequencies, numeric(), engine)$total,
    few = function(limit) {
      numbers <- if (limit > n_seen) cpp_tally_numbers(values, frequencies, engine, limit)$numbers
      if (length(numbers) <= limit) numbers
    },
    at = function(ranks) (found <<- cpp_rank_numbers(values, frequencies, ranks, engine))$numbers,
    ranks = function(value) {
      at <- match(value, found$numbers)
      found$below[[at]] + c(0, found$rows[[at]])
    }
  )
}

cut_in_bins <- function(bins) {
  given <- given_cuts(bins)
  bins <- bin_count(bins)
  function(distribution, scheme) {
    if (length(given) > 0 && !is.null(points <- given[[text_key(scheme$name)]])) {
      points <- sort(unique(as.double(points[is.finite(points)])))
      levels <- c(1L, rep(seq_along(points) + 1L, each = 2))
      return(list(n_values = length(points) + 1L, points = points, slot_levels = levels))
    }
    values <- distribution$few(max(most_discrete_values + length(scheme$value_labels), bins))
    if (is.null(values)) binned_scheme(distribution, scheme$kind, bins) else discrete_scheme(values)
  }
}

# A level for each value. Its conditions are thresholds that `fall_between` two of them.
cut_every_value <- function(distribution, scheme) {
  points <- distribution$few(Inf)
  slot_levels <- c(rbind(rep(NA, length(points)), seq_along(points)), NA_integer_)
  list(n_values = length(points), points = points, slot_levels = slot_levels, fall_between = TRUE)
}

# A level for each slot of the `literals`. If there are `coarser` cuts, their points count too, and
# `coarse` holds their result, with the level there of each level here as `merged`.
cut_at_literals <- function(literals, coarser = NULL) {
  function(distribution, scheme) {
    coarse <- if (!is.null(coarser)) coarser(distribution, scheme)
    points <- sort.int(unique(as.double(c(literals(scheme$name, scheme$kind), coarse$points))))
    if (!is.null(coarse)) {
      gaps <- 2L * findInterval(points, coarse$points) + 1L
      coarse$merged <- coarse$slot_levels[c(1L, rbind(gaps - points %in% coarse$points, gaps))]
    }
    n_slots <- 2L * length(points) + 1L
    list(n_values = n_slots, points = points, slot_levels = seq_len(n_slots), coarse = coarse)
  }
}

discrete_scheme <- function(values) {
  # Two CSV readers can round the same decimal differently, which must not make two levels.
  step <- values[-1] - values[-length(values)]
  is_twin <- c(FALSE, step <= 2^-50 * abs(values[-1]) & step < 1 / 2)[seq_along(values)]
  level <- cumsum(!is_twin)
  gap_level <- level
  gap_level[!is_twin] <- NA
  list(n_values = sum(!is_twin), points = values, slot_levels = c(rbind(gap_level, level), NA))
}

binned_scheme <- function(distribution, kind, bins) {
  # A value that fills most rows is the median. It gets its own bin, and the rest are ranked alone.
  total <- distribution$total()
  middle <- distribution$at(total %/% 2 + 1)
  span <- distribution$ranks(middle)
  skipped <- span[[2]] - span[[1]]
  dominates <- skipped > total / 2
  skipped <- skipped * dominates
  n <- total - skipped

  # Each cut may move by 6% of a bin to reach a round number.
  cut <- seq_len(bins - 1)
  ranks <- c(1, ((100 * cut - 6) * n) %/% (100 * bins), ((100 * cut + 6) * n) %/% (100 * bins) + 1)
  ranks[ranks < 1] <- 1
  bounds <- distribution$at(ranks + skipped * (ranks > span[[1]]))
  cuts <- roundest_between(bounds[cut + 1], bounds[cut + bins], kind)

  points <- unique(cuts[is.finite(cuts) & cuts > bounds[[1]]])
  if (dominates) {
    points <- sort(union(points, middle))
  }
  slot_levels <- cumsum(c(1L, rbind(rep(1L, length(points)), dominates & points == middle)))
  list(n_values = max(slot_levels), points = points, slot_levels = slot_levels)
}

# The simplest value above `low` and up to `high`, or `high` if there is none.
roundest_between <- function(low, high, kind) {
  low[!is.finite(low)] <- high[!is.finite(low)]
  high[!is.finite(high)] <- low[!is.finite(high)]
  unit <- 10^floor(log10(high - low))
  steps <- switch(kind,
    date = list(1),
    time = list(1, 60, 3600, 86400),
    list(unit, 5 * unit, 10 * unit)
  )
  best <- high
  for (step in steps) {
    round <- floor(high / step) * step
    round[!is.finite(round)] <- 0
    # The cut is what R reads back from its text.
    round <- as.numeric(sprintf("%.15g", round))
    fits <- round > low & round <= high
    best[fits] <- round[fits]
  }
  best
}
