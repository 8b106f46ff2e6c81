# Gives lazy populations just the distinct rows that the `parsed` rules can tell apart. Values that
# no rule separates are replaced by one that stands for them all.
fetch_for_rules <- function(populations, parsed) {
  db <- populations$db
  names <- unique(parsed$column)
  for (p in 1:2) {
    find_rule_columns(names, populations$frames[[p]], populations$args[[p]], db$call)
  }
  source <- lazy_source(populations, names)
  values <- lapply(names, function(name) parsed$value[parsed$column == name])
  literals <- lapply(values, known_literals, kind = "text")
  fetched <- fetch_distinct_rows(source, function(i) rule_coding(source, i, values[[i]]), literals)
  rows <- fetched$rows
  for (i in which(lengths(fetched$codings) > 0)) {
    rows[[i]] <- fetched$codings[[i]]$stand_ins[as.integer(rows[[i]])]
  }
  with_distinct_rows(populations, rows, names)
}

known_literals <- function(values, kind) {
  literals <- unique(unlist(lapply(values, comparable_value, kind = kind)))
  literals[!is.na(literals)]
}

# A coding (see R/database-rows.R) with a value in `stand_ins` for each code.
rule_coding <- function(source, i, values) {
  db <- source$db
  column <- lazy_column(source, i)
  literals <- known_literals(values, column$kind)
  if (column$kind == "text") {
    labels <- as.character(literals)
    return(list(
      sql = label_code_sql(db, column$value, labels), stand_ins = c(labels, other_label(labels))
    ))
  }
  if (!has_same_numbers(db, column)) {
    return(list())
  }
  points <- sort(as.double(literals))
  finite <- pmin(pmax(points, -.Machine$double.xmax), .Machine$double.xmax)
  gaps <- c(-Inf, finite[-1] / 2 + finite[-length(finite)] / 2)[seq_along(points)]
  stand_ins <- c(rbind(gaps, points), Inf)
  list(
    sql = slot_code_sql(db, column$value, points, seq_along(stand_ins)),
    stand_ins = switch(column$kind, date = .Date(stand_ins), time = .POSIXct(stand_ins), stand_ins)
  )
}
