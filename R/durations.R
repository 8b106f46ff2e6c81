# Durations and times of day are compared in seconds, as R compares them, and written in the unit
# that reads best.

unit_seconds <- c(secs = 1, mins = 60, hours = 3600, days = 86400, weeks = 604800)

# A literal. One that is a time on the `clock` is written as such.
new_duration <- function(seconds, clock = FALSE) {
  .difftime(seconds, "secs", c(if (isTRUE(clock)) "druid_clock", "difftime"))
}

is_clock <- function(x) {
  inherits(x, c("druid_clock", "hms", "ITime"))
}

is_duration <- function(x) {
  inherits(x, c("difftime", "ITime", "Duration"))
}

duration_units <- function(x) {
  if (inherits(x, "difftime")) attr(x, "units") else "secs"
}

# The numbers that the encoder compares.
plain_numbers <- function(x) {
  numbers <- as.double(unclass(x))
  if (is_duration(x)) numbers * unit_seconds[[duration_units(x)]] else numbers
}

read_duration_column <- function(x) {
  units <- duration_units(x)
  values <- if (units == "secs" && !isS4(x)) x else plain_numbers(x)
  list(kind = "duration", values = values, units = units, clock = is_clock(x))
}

# A column of durations as numbers of `units`, for taking its mean. Any other is left as it is.
as_number_column <- function(column, units = column$units) {
  if (column$kind != "duration") {
    return(column)
  }
  list(kind = "number", values = as.double(unclass(column$values)) / unit_seconds[[units]])
}

# The `amount` and `unit` that give exactly these `seconds`: whole or half units if a few will do,
# or else the largest unit that needs few digits.
in_best_units <- function(seconds) {
  best <- list(amount = seconds, unit = rep("secs", length(seconds)))
  for (wants_halves in c(FALSE, TRUE)) {
    for (unit in c("secs", "mins", "hours", "days")) {
      amount <- as.numeric(sprintf("%.6g", seconds / unit_seconds[[unit]]))
      is_plain <- 2 * amount == trunc(2 * amount) & (abs(amount) < 1000 | unit == "days")
      fits <- which(
        abs(amount) >= 1 & amount * unit_seconds[[unit]] == seconds & (is_plain | !wants_halves)
      )
      best$amount[fits] <- amount[fits]
      best$unit[fits] <- unit
    }
  }
  best
}

# "06:30:00", or NA for what is not a whole second of one day.
clock_text <- function(seconds) {
  text <- sprintf("%02.0f:%02.0f:%02.0f", seconds %/% 3600, seconds %/% 60 %% 60, seconds %% 60)
  replace(text, !(seconds >= 0 & seconds < 86400 & seconds == trunc(seconds)), NA)
}

duration_text <- function(seconds, clock = FALSE) {
  best <- in_best_units(seconds)
  text <- sprintf('as.difftime(%s, units = "%s")', number_text(best$amount), best$unit)
  times <- if (isTRUE(clock)) clock_text(seconds) else NA
  replace(text, !is.na(times), sprintf('as.difftime("%s", units = "secs")', times[!is.na(times)]))
}

# "90 secs", "1 hour" or "06:30".
readable_durations <- function(values) {
  seconds <- plain_numbers(values)
  best <- in_best_units(seconds)
  unit <- ifelse(abs(best$amount) == 1, sub("s$", "", best$unit), best$unit)
  times <- if (is_clock(values)) sub(":00$", "", clock_text(seconds)) else NA
  replace(paste(readable_numbers(best$amount), unit), !is.na(times), times[!is.na(times)])
}

# "2.5 hours (0.7)" or "06:30 (45 mins)", for means and standard deviations in seconds.
readable_mean_durations <- function(means, deviations, clock) {
  in_one_unit <- function(seconds, size) {
    unit <- names(unit_seconds)[[max(which(2 * unit_seconds[1:4] <= size), 1)]]
    paste(as.character(signif(seconds / unit_seconds[[unit]], 3)), unit)
  }
  size <- function(seconds) max(abs(seconds[is.finite(seconds)]), 0)
  times <- if (clock) clock_text(round(means)) else NA
  text <- replace(in_one_unit(means, size(means)), !is.na(times), times[!is.na(times)])
  sprintf("%s (%s)", text, in_one_unit(deviations, size(deviations)))
}
