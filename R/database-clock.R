# Date-times that are stored with no zone. RPostgres and RMariaDB read them on the clock of the
# connection's zone, with lubridate::force_tz(). An engine's own conversion has other rules for the
# hours that summer time skips or repeats, so the SQL gets the driver's offsets written out.

# SQL for the moment that the seconds `wall` name.
instant_sql <- function(db, wall, zone, from) {
  if (zone %in% c("UTC", "Etc/UTC", "GMT")) {
    return(wall)
  }
  offset_at <- function(x) x - as.double(lubridate::force_tz(.POSIXct(x, "UTC"), zone))
  days <- days_in_use(db, wall, from)
  starts <- c(days[[1]], change_points(days, offset_at))
  offsets <- offset_at(c(days[[1]], starts))
  steps <- toString(sprintf("%.0fe0", starts))
  offsets <- toString(ifelse(is.na(offsets), "NULL", offsets))
  sprintf("(%s - %s)", wall, sprintf(db$step, wall, steps, offsets))
}

# The days of the years that have rows, and of the next five, for rows that are added before a lazy
# result is computed.
days_in_use <- function(db, wall, from) {
  day <- 86400
  year <- 365 * day
  years <- ask(db, "SELECT DISTINCT FLOOR(%s / %d) AS [year] FROM %s", wall, year, from)$year
  years <- c(years[!is.na(years)], unclass(Sys.time()) %/% year + 0:5)
  sort(unique(c(outer(0:365 * day, years * year, `+`))))
}

# The whole numbers at which the step function `f` takes a new value, between sorted `points`.
change_points <- function(points, f) {
  repeat {
    values <- f(points)
    changes <- which(!vctrs::vec_equal(values[-1], values[-length(values)], na_equal = TRUE))
    widths <- points[changes + 1] - points[changes]
    if (all(widths == 1)) {
      return(points[changes + 1])
    }
    finer <- rep(points[changes], each = 61) + round(outer(0:60 / 60, widths))
    points <- sort(unique(c(finer)))
  }
}
