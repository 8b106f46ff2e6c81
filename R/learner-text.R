# Writes the tests that the core found (see src/bind_learn.cpp) as rule text.

learned_bodies <- function(found, features) {
  text <- character(length(found$column))
  for (tests in split(seq_along(text), found$column)) {
    feature <- features[[found$column[[tests[[1]]]]]]
    bounds <- matrix(unlist(found$bounds[tests]), 2)
    text[tests] <- test_text(feature, bounds[1, ] + 1L, bounds[2, ])
  }
  join_conditions(text, seq_along(text), found$length)
}

test_text <- function(feature, first, last) {
  name <- name_text(feature$name)
  text <- character(length(first))
  is_known <- first <= feature$n_values
  text[!is_known] <- missing_text(feature, name)
  first <- first[is_known]
  last <- last[is_known]
  text[is_known] <- switch(feature$kind,
    logical = paste(name, "==", first == 2),
    text = label_range_text(name, feature$labels, first, last),
    threshold_text(feature, name, first, last)
  )
  text
}

# Levels of an ordered factor are listed, so that the rule does not depend on their order.
label_range_text <- function(name, labels, first, last) {
  text <- sprintf("%s == %s", name, string_text(labels[first]))
  for (i in which(first < last)) {
    text[[i]] <- set_text(name, string_text(labels[first[[i]]:last[[i]]]))
  }
  text
}

threshold_text <- function(feature, name, first, last) {
  has_lower <- first > 1
  has_upper <- last < feature$n_values
  lower <- upper <- character(length(first))
  lower[has_lower] <- sprintf("%s >= %s", name, cut_text(feature, first[has_lower] - 1L))
  upper[has_upper] <- sprintf("%s < %s", name, cut_text(feature, last[has_upper]))
  text <- paste0(lower, ifelse(has_lower & has_upper, " & ", ""), upper)
  replace(text, !has_lower & !has_upper, sprintf("!is.na(%s)", name))
}

# A round number near the middle of the gap above each of `levels`.
cut_text <- function(feature, levels) {
  if (length(levels) == 0) {
    return(character())
  }
  distinct <- unique(levels)
  low <- feature$points[distinct]
  high <- feature$points[distinct + 1L]
  margin <- high / 4 - low / 4
  inner <- list(low + margin, high - margin)
  if (all(feature$points == trunc(feature$points))) {
    inner <- list(floor(inner[[1]]), ceiling(inner[[2]]))
  }
  cuts <- high
  is_finite <- is.finite(margin)
  cuts[is_finite] <- roundest_between(inner[[1]][is_finite], inner[[2]][is_finite], feature$kind)
  cuts <- ifelse(cuts > low & cuts <= high, cuts, high)
  literal_text(cuts, feature$kind, feature$zone)[match(levels, distinct)]
}
