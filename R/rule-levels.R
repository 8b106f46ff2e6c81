# Rules (see R/rules.R) from conjunctions of conditions on the levels of `schemes`, in the form of
# wrap_conjunctions() in src/bindings.h. A condition is a run of a number's levels, or any set of
# labels or of single numbers, missing among them.
level_rules <- function(schemes, found) {
  places <- .subset2(vctrs::vec_group_loc(found$column), "loc")
  condition <- operator <- value <- vector("list", length(places))
  name <- kind <- character(length(places))
  for (i in seq_along(places)) {
    at <- places[[i]]
    scheme <- schemes[[found$column[[at[[1]]]]]]
    own <- condition_terms(scheme, found$bounds[at], at)
    condition[[i]] <- own$condition
    operator[[i]] <- own$operator
    value[[i]] <- own$value
    name[[i]] <- scheme$name
    kind[[i]] <- scheme$kind
  }
  n <- lengths(condition)
  condition <- as.integer(do.call(c, condition))
  terms <- new_terms(
    rep.int(name, n), as.character(do.call(c, operator)), do.call(c, value), rep.int(kind, n)
  )
  n_terms <- tabulate(condition, length(found$column))[found$item]
  term <- sequence.default(n_terms, match(seq_along(found$column), condition)[found$item])
  ends <- c(0L, cumsum(n_terms))[cumsum(found$length) + 1L]
  new_rules(terms, term, ends - c(0L, ends[-length(ends)]))
}

# The `operator` and `value` of each term of one column's conditions, and its `condition`.
condition_terms <- function(scheme, bounds, condition) {
  flat <- unlist(bounds, FALSE, FALSE)
  is_runs <- length(flat) == 2 * length(bounds)
  if (!is.null(scheme$points) && is_runs && max(flat) <= scheme$n_values) {
    return(interval_terms(scheme, flat, condition))
  }
  if (!is.null(scheme$points) && length(bounds) > 1) {
    each <- Map(function(own, at) condition_terms(scheme, list(own), at), bounds, condition)
    return(do.call(Map, c(c, each)))
  }
  # Levels of an ordered factor are listed too, so that a rule does not depend on their order.
  last <- flat[c(FALSE, TRUE)]
  are_single <- is_runs && all(last - flat[c(TRUE, FALSE)] == 1) && is.null(scheme$points)
  value <- if (are_single && length(scheme$spellings) <= scheme$n_values) {
    as.vector(level_values(scheme, last), "list")
  } else {
    lapply(bounds, function(own) level_values(scheme, levels_within(own)))
  }
  is_missing <- is.na(value)
  operator <- c("==", "%in%")[1L + (is_missing | lengths(value) > 1)]
  if (any(is_missing) && !isTRUE(scheme$has_na_level)) {
    operator[is_missing] <- "is.na"
    value[is_missing] <- list(NULL)
  }
  list(condition = condition, operator = operator, value = value)
}

# The levels, from 1, that `bounds` enclose.
levels_within <- function(bounds) {
  low <- bounds[c(TRUE, FALSE)]
  sequence(bounds[c(FALSE, TRUE)] - low, low + 1L)
}

# The values at `levels`, with NA for missing.
level_values <- function(scheme, levels) {
  if (scheme$kind == "logical") {
    return(c(FALSE, TRUE)[levels])
  }
  if (scheme$kind != "text") {
    slots <- match(levels, scheme$slot_levels)
    n_slots <- tabulate(scheme$slot_levels, scheme$n_values)[levels]
    stopifnot("a set must be of single numbers" = is.na(slots) | (slots %% 2 == 0 & n_slots == 1))
    return(typed_numbers(scheme$points[slots %/% 2], scheme))
  }
  if (length(scheme$spellings) == scheme$n_values) {
    return(scheme$spellings[levels])
  }
  is_among <- text_key(scheme$spellings) %in% scheme$labels[levels]
  c(scheme$spellings[is_among], if (any(levels > scheme$n_values)) NA)
}

typed_numbers <- function(x, scheme) {
  switch(scheme$kind,
    date = .Date(x),
    time = .POSIXct(x, zone_or_utc(scheme$zone)),
    duration = new_duration(x, scheme$clock),
    x
  )
}

# `bounds` has the lower and the upper bound of each condition in turn, and each may give a term.
interval_terms <- function(scheme, bounds, condition) {
  upper <- 2L * seq_along(condition)
  is_used <- bounds > 0 & bounds < scheme$n_values
  if (isTRUE(scheme$fall_between)) {
    operator <- rep(c(">=", "<"), length(condition))
    value <- replace(as.double(bounds), is_used, cuts_above(scheme, bounds[is_used]))
  } else {
    # The first slot of the run, and the first after it. Even slots are points, and odd ones gaps.
    slots <- scheme$slot_levels
    edges <- match(bounds + 1L, slots)
    edges[upper] <- length(slots) + 2L - match(bounds[upper], rev.default(slots))
    operator <- c(">=", ">", "<", "<=")[edges %% 2L + c(1L, 3L)]
    value <- c(NA, scheme$points)[edges %/% 2L + 1L]
    is_used <- is_used | (!is.na(value) & rep(bounds[upper] - bounds[-upper] == 1, each = 2))
    point <- upper[edges[upper] - edges[-upper] == 1 & edges[upper] %% 2L == 1]
    operator[point - 1L] <- "=="
    is_used[point] <- FALSE
  }
  value <- vctrs::vec_chop(typed_numbers(value, scheme))
  whole <- upper[!is_used[upper] & !is_used[-upper]]
  operator[whole] <- "!is.na"
  value[whole] <- list(NULL)
  is_used[whole] <- TRUE
  condition <- rep(condition, each = 2)
  list(condition = condition[is_used], operator = operator[is_used], value = value[is_used])
}

# A round number near the middle of the gap above each of `levels`, which are single values.
cuts_above <- function(scheme, levels) {
  low <- scheme$highs[levels]
  high <- scheme$points[levels + 1]
  margin <- high / 4 - low / 4
  inner <- list(low + margin, high - margin)
  if (all(scheme$points == trunc(scheme$points))) {
    inner <- list(floor(inner[[1]]), ceiling(inner[[2]]))
  }
  cuts <- high
  is_finite <- is.finite(margin)
  cuts[is_finite] <- cpp_roundest_between(inner[[1]], inner[[2]], scheme$kind)[is_finite]
  ifelse(cuts > low & cuts <= high, cuts, high)
}
