# Rules (see R/rules.R) from conjunctions of conditions on the levels of `schemes`, in the form of
# wrap_conjunctions() in src/bindings.h. A condition is a run of a number's levels, or any set of
# labels or of single numbers, missing among them.
level_rules <- function(schemes, found) {
  used <- vctrs::vec_group_loc(found$column)
  pieces <- lapply(seq_along(used$key), function(i) {
    condition_terms(schemes[[used$key[[i]]]], found$bounds[used$loc[[i]]], used$loc[[i]])
  })
  field <- function(name) unlist(lapply(pieces, `[[`, name), recursive = FALSE)
  condition <- as.integer(field("condition"))
  about <- function(name) {
    vapply(schemes[used$key], `[[`, "", name)[match(found$column[condition], used$key)]
  }
  terms <- new_terms(
    about("name"), as.character(field("operator")), as.list(field("value")), about("kind")
  )
  conditions <- new_rules(terms, order(condition), tabulate(condition, length(found$column)))
  if (length(condition) == length(found$column)) {
    return(new_rules(terms, conditions$term[found$item], found$length))
  }
  uses <- pick_rules(conditions, found$item)
  new_rules(terms, uses$term, diff(c(0L, cumsum(uses$length))[c(0L, cumsum(found$length)) + 1L]))
}

# The `operator` and `value` of each term of one column's conditions, and its `condition`.
condition_terms <- function(scheme, bounds, condition) {
  if (is.null(scheme$points)) {
    return(set_terms(scheme, bounds, condition))
  }
  is_run <- lengths(bounds) == 2 & vapply(bounds, max, 1) <= scheme$n_values
  runs <- if (any(is_run)) interval_terms(scheme, unlist(bounds[is_run]), condition[is_run])
  if (all(is_run)) {
    return(runs)
  }
  sets <- set_terms(scheme, bounds[!is_run], condition[!is_run])
  if (is.null(runs)) sets else Map(c, sets, runs)
}

# The levels, from 1, that `bounds` enclose.
levels_within <- function(bounds) {
  low <- bounds[c(TRUE, FALSE)]
  sequence(bounds[c(FALSE, TRUE)] - low, low + 1L)
}

# Levels of an ordered factor are listed too, so that a rule does not depend on their order.
set_terms <- function(scheme, bounds, condition) {
  flat <- unlist(bounds)
  low <- flat[c(TRUE, FALSE)]
  is_single <- length(low) == length(bounds) && all(flat[c(FALSE, TRUE)] == low + 1L)
  value <- if (is_single && length(scheme$spellings) <= scheme$n_values) {
    as.list(level_values(scheme, low + 1L))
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
  switch(scheme$kind, date = .Date(x), time = .POSIXct(x, zone_or_utc(scheme$zone)), x)
}

interval_terms <- function(scheme, bounds, condition) {
  first <- bounds[c(TRUE, FALSE)] + 1L
  last <- bounds[c(FALSE, TRUE)]
  is_used <- rbind(first > 1, last < scheme$n_values)
  if (isTRUE(scheme$fall_between)) {
    operator <- matrix(c(">=", "<"), 2, length(first))
    value <- rbind(first - 1, last)
    value[is_used] <- cuts_above(scheme, value[is_used])
  } else {
    # Even slots are points, and odd slots the gaps around them.
    n_slots <- length(scheme$slot_levels)
    low <- match(first, scheme$slot_levels)
    high <- n_slots + 1L - match(last, rev(scheme$slot_levels))
    operator <- rbind(c(">=", ">")[low %% 2 + 1], c("<=", "<")[high %% 2 + 1])
    value <- rbind(c(NA, scheme$points)[low %/% 2 + 1], scheme$points[(high + 1) %/% 2])
    is_point <- low == high & low %% 2 == 0
    operator[1, is_point] <- "=="
    is_used[, first == last] <- rbind(low > 1, high < n_slots & !is_point)[, first == last]
  }
  is_whole <- !is_used[1, ] & !is_used[2, ]
  operator[1, is_whole] <- "!is.na"
  is_used[1, is_whole] <- TRUE
  value <- as.list(typed_numbers(value[is_used], scheme))
  value[operator[is_used] == "!is.na"] <- list(NULL)
  list(condition = rep(condition, each = 2)[is_used], operator = operator[is_used], value = value)
}

# A round number near the middle of the gap above each of `levels`, which are single values.
cuts_above <- function(scheme, levels) {
  low <- scheme$points[levels]
  high <- scheme$points[levels + 1]
  margin <- high / 4 - low / 4
  inner <- list(low + margin, high - margin)
  if (all(scheme$points == trunc(scheme$points))) {
    inner <- list(floor(inner[[1]]), ceiling(inner[[2]]))
  }
  cuts <- high
  is_finite <- is.finite(margin)
  cuts[is_finite] <- roundest_between(inner[[1]][is_finite], inner[[2]][is_finite], scheme$kind)
  ifelse(cuts > low & cuts <= high, cuts, high)
}
