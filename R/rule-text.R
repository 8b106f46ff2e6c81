# Writes rules as R code that means the same in any locale and time zone. R/rule-parse.R reads it.

name_text <- function(names) {
  is_ascii <- !grepl("[^ -~]", names, useBytes = TRUE)
  quoted <- !is_ascii
  quoted[is_ascii] <- make.names(names[is_ascii]) != names[is_ascii]
  if (any(quoted)) {
    names[quoted] <- encode_names(names[quoted])
  }
  names
}

# R does not read \u escapes between backticks, so those are undone.
encode_names <- function(names) {
  text <- encodeString(names, quote = "`")
  for (i in grep("\\\\[uU]", text)) {
    characters <- strsplit(enc2utf8(names[[i]]), "")[[1]]
    special <- grepl("(*UTF)[`\\\\\\p{C}]", characters, perl = TRUE)
    characters[special] <- vapply(characters[special], function(character) {
      paste0("\\x", charToRaw(character), collapse = "")
    }, "")
    text[[i]] <- paste0("`", paste(characters, collapse = ""), "`")
  }
  text
}

string_text <- function(x) {
  encodeString(x, quote = '"')
}

# The fewest digits that R's own parser reads back exactly.
number_text <- function(x) {
  x <- as.double(x) + 0
  text <- sprintf("%.15g", x)
  for (format in c("%.16g", "%.17g", "%a")) {
    inexact <- as.numeric(text) != x
    if (!any(inexact)) break
    text[inexact] <- sprintf(format, x[inexact])
  }
  text
}

# Dates and times are given as their underlying numbers.
literal_text <- function(x, kind, zone = NULL) {
  switch(kind,
    text = string_text(x),
    logical = as.character(as.logical(x)),
    number = number_text(x),
    date = date_text(x),
    time = time_text(x, if (is_string(zone) && nzchar(zone)) zone else "UTC")
  )
}

date_text <- function(days) {
  text <- format(.Date(days), "%Y-%m-%d")
  exact <- unclass(as.Date(text, "%Y-%m-%d")) == days & is.finite(days)
  sprintf("as.Date(%s)", calendar_arguments(text, exact, days))
}

time_text <- function(seconds, zone) {
  text <- format(.POSIXct(seconds, zone), "%Y-%m-%d %H:%M:%S")
  read <- function(shift) {
    format(.POSIXct(seconds + shift, zone), "%Y-%m-%d %H:%M:%S") == text
  }
  # When the clocks go back, one reading names two moments.
  is_ambiguous <- read(3600) | read(-3600) | read(1800) | read(-1800)
  exact <- unclass(as.POSIXct(text, zone, "%Y-%m-%d %H:%M:%S")) == seconds & !is_ambiguous
  arguments <- calendar_arguments(sub(" 00:00:00$", "", text), exact, seconds)
  sprintf("as.POSIXct(%s, tz = %s)", arguments, string_text(zone))
}

calendar_arguments <- function(text, exact, numbers) {
  ifelse(
    exact %in% TRUE, string_text(text), paste0(number_text(numbers), ', origin = "1970-01-01"')
  )
}

# The condition that each of a scheme's `levels` stands for. `name` is the column's `name_text()`.
level_text <- function(scheme, levels, name = name_text(scheme$name)) {
  is_value <- levels <= scheme$n_values
  text <- rep(missing_text(scheme, name), length(levels))
  levels <- levels[is_value]
  text[is_value] <- switch(scheme$kind,
    text = label_text(scheme, levels, name),
    logical = paste(name, "==", levels == 2),
    range_text(scheme, levels, name)
  )
  text
}

missing_text <- function(scheme, name) {
  sprintf(if (isTRUE(scheme$has_na_level)) "%s %%in%% NA" else "is.na(%s)", name)
}

label_text <- function(scheme, levels, name) {
  if (length(scheme$spellings) == scheme$n_values) {
    return(paste(name, "==", string_text(scheme$spellings[levels])))
  }
  spellings <- split(scheme$spellings, match(text_key(scheme$spellings), scheme$labels))
  vapply(spellings[levels], function(same) set_text(name, string_text(same)), "")
}

set_text <- function(name, literals) {
  if (length(literals) == 1) {
    paste(name, "==", literals)
  } else {
    paste0(name, " %in% c(", paste(literals, collapse = ", "), ")")
  }
}

range_text <- function(scheme, levels, name) {
  points <- c(NA, literal_text(scheme$points, scheme$kind, scheme$zone), NA)
  n_slots <- length(scheme$slot_levels)
  # Even slots are points, and odd slots the gaps around them.
  first <- match(levels, scheme$slot_levels)
  last <- n_slots + 1L - match(levels, rev(scheme$slot_levels))
  lower <- paste(name, c(">=", ">")[first %% 2 + 1], points[first %/% 2 + 1])
  upper <- paste(name, c("<=", "<")[last %% 2 + 1], points[(last + 1) %/% 2 + 1])
  text <- paste(lower, "&", upper)
  text[first == 1] <- upper[first == 1]
  text[last == n_slots] <- lower[last == n_slots]
  text[first == 1 & last == n_slots] <- sprintf("!is.na(%s)", name)
  is_point <- first == last & first %% 2 == 0
  text[is_point] <- paste(name, "==", points[first[is_point] / 2 + 1])
  text
}

# Bodies from consecutive runs of `conditions[pieces]`, of the given lengths.
join_conditions <- function(conditions, pieces, lengths) {
  cpp_join_runs(conditions, pieces, lengths, " & ", "TRUE")
}

# The text of each pair of a column's position among `schemes` and a level.
condition_text <- function(schemes, columns, levels) {
  text <- character(length(columns))
  used <- vctrs::vec_group_loc(columns)
  names <- name_text(vapply(schemes[used$key], `[[`, "", "name"))
  for (i in seq_along(names)) {
    at <- used$loc[[i]]
    text[at] <- level_text(schemes[[used$key[[i]]]], levels[at], names[[i]])
  }
  text
}
