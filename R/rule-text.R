# Writes rules as R code that means the same in any locale and time zone. R/rule-parse.R reads it.
rule_text <- function(rules, terms = term_text(rules$terms)) {
  cpp_join_runs(terms, rules$term, rules$length, " & ", "TRUE")
}

term_text <- function(terms) {
  n <- lengths(terms$value)
  literals <- rep("NA", sum(n))
  style <- terms$kind
  for (i in which(style == "time" | style == "duration")) {
    style[[i]] <- paste(style[[i]], attr(terms$value[[i]], "tzone"), is_clock(terms$value[[i]]))
  }
  for (own in unique.default(style[n > 0])) {
    at <- style == own & n > 0
    values <- unlist(terms$value[at], FALSE, FALSE)
    is_known <- !is.na(values)
    first <- which.max(at)
    literals[rep.int(at, n)][is_known] <-
      literal_text(values[is_known], terms$kind[[first]], terms$value[[first]])
  }
  operands <- c("", literals)[cumsum(n) + 1L]
  if (any(is_set <- n > 1)) {
    sets <- cpp_join_runs(literals, which(rep.int(is_set, n)), n[is_set], ", ", "")
    operands[is_set] <- paste0("c(", sets, ")")
  }
  names <- unique.default(terms$column)
  names <- name_text(names)[match(terms$column, names)]
  text <- paste(names, terms$operator, operands)
  if (any(is_call <- n == 0)) {
    text[is_call] <- sprintf("%s(%s)", terms$operator[is_call], names[is_call])
  }
  text
}

name_text <- function(names) {
  quoted <- is.na(cpp_quote_plain(names))
  quoted[!quoted] <- make.names(names[!quoted]) != names[!quoted]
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
  text <- cpp_quote_plain(as.character(x))
  if (anyNA(text)) {
    text[is.na(text)] <- encodeString(x[is.na(text)], quote = '"')
  }
  text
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

# Dates, times and durations are given as their underlying numbers, and written as `like` would be.
literal_text <- function(x, kind, like = NULL) {
  switch(kind,
    text = string_text(x),
    logical = as.character(as.logical(x)),
    number = number_text(x),
    date = date_text(x),
    time = time_text(x, zone_or_utc(attr(like, "tzone"))),
    duration = duration_text(x, is_clock(like))
  )
}

zone_or_utc <- function(zone) {
  if (is_string(zone) && nzchar(zone)) zone else "UTC"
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
