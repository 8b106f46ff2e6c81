# The one decision on how a lazy table's column is read and compared, made from its declared type.
#
# A *reading* has the `sql` of the column's value: text that compares by its bytes, or else the
# double that R would hold, with NULL for NaN. `like` is an empty vector of the class that the
# driver would give. Queries use only that SQL, so no union or driver converts anything.

new_reading <- function(sql, like = double()) {
  list(sql = paste0("(", sql, ")"), like = like)
}

text_reading <- function(db, x, like = NULL) {
  new_reading(sprintf(db$label, x), if (is.factor(like)) like else character())
}

float_reading <- function(db, x) {
  new_reading(sprintf("NULLIF(%s, %s)", double_sql(db, x), double_sql(db, "'NaN'")))
}

# A 64-bit integer, which the connection reads as `bigint`.
whole_reading <- function(db, x, bigint = "integer64") {
  as_text <- text_reading(db, cast_sql(x, db$text))
  past <- function(limit) sprintf("%1$s >= %2$s OR %1$s <= -%2$s", x, limit)
  switch(bigint,
    character = as_text,
    numeric = new_reading(double_sql(db, x)),
    integer = c(
      new_reading(double_sql(db, x), integer()),
      list(unreadable = past("2147483648"), problem = "holds integers too large for the connection")
    ),
    c(
      new_reading(double_sql(db, x)),
      list(unreadable = past("9007199254740992"), instead = as_text)
    )
  )
}

# The reading that the driver's class implies, or NULL if there is none.
plain_reading <- function(db, x, like) {
  number <- function(template) new_reading(double_sql(db, sprintf(template, x)), like)
  if (is.character(like) || is.factor(like)) {
    text_reading(db, cast_sql(x, db$text), like)
  } else if (inherits(like, "integer64")) {
    whole_reading(db, x)
  } else if (inherits(like, "Date")) {
    number(db$days)
  } else if (inherits(like, "POSIXct")) {
    number(db$seconds)
  } else if (inherits(like, "difftime") && units(like) == "secs") {
    number(db$duration)
  } else if (is.logical(like)) {
    number(db$flag)
  } else if (is.numeric(like) && !is.object(like)) {
    number("%s")
  }
}

# A reading whose `sql` is NULL for the cells of `x` that have the `problem`.
checked_reading <- function(sql, like, x, problem) {
  unreadable <- sprintf("%s IS NOT NULL AND (%s) IS NULL", x, sql)
  c(new_reading(sql, like), list(unreadable = unreadable, problem = problem))
}

refused_reading <- function(problem) {
  list(problem = problem)
}

# The readings of a lazy table's columns `names`, in the rows that are `used`.
read_lazy_columns <- function(db, table, names, arg, used = "1 = 1", needed = names) {
  if (length(names) == 0) {
    return(list())
  }
  from <- paste(table_sql(db, table, needed), "WHERE", used)
  cells <- name_sql(db, names)
  likes <- ask(db, "SELECT %s FROM %s AND 1 = 0", select_sql(db, cells), from)
  types <- db$declare(db, cells, from)
  refuse <- function(i, problem) {
    stop_druid(
      c(
        "Column {.val {names[[i]]}} of {.arg {arg}} {problem}.",
        i = "Convert it with {.fn dplyr::mutate}, or leave it out."
      ),
      "column", db$call
    )
  }
  readings <- lapply(seq_along(names), function(i) {
    reading <- db$read(db, cells[[i]], likes[[i]], types[[i]])
    if (is.null(reading$sql)) {
      type <- if (nzchar(types[[i]])) types[[i]] else class(likes[[i]])[[1]]
      refuse(i, reading$problem %||% sprintf("has type %s, which druid cannot compare", type))
    }
    reading
  })
  for (i in with_unreadable_cells(db, readings, from)) {
    readings[[i]] <- readings[[i]]$instead %||% refuse(i, readings[[i]]$problem)
  }
  lapply(seq_along(names), function(i) {
    reading <- readings[[i]]
    if (!is.null(reading$zone)) {
      reading$sql <- instant_sql(db, reading$sql, reading$zone, from)
    }
    if (isTRUE(reading$is_untested) && !agrees_with_driver(db, reading, cells[[i]], from)) {
      refuse(i, "is changed by the driver, so it cannot be compared in the database")
    }
    reading[c("sql", "like")]
  })
}

# One pass looks at every cell that its type alone does not vouch for.
with_unreadable_cells <- function(db, readings, from) {
  conditions <- lapply(readings, `[[`, "unreadable")
  doubted <- which(lengths(conditions) > 0)
  if (length(doubted) == 0) {
    return(doubted)
  }
  counts <- sum_sql(db, sprintf("CASE WHEN %s THEN 1 END", unlist(conditions)))
  doubted[unlist(ask(db, "SELECT %s FROM %s", select_sql(db, counts), from)) > 0]
}

agrees_with_driver <- function(db, reading, x, from) {
  selected <- select_sql(db, c(x, reading$sql))
  both <- ask_first(db, selected, sprintf("%s AND %s IS NOT NULL", from, x), probe_rows)
  plain <- if (is_text_reading(reading)) as.character else as.double
  identical(is.na(both[[1]]), is.na(both[[2]])) && all(plain(both[[1]]) == both[[2]], na.rm = TRUE)
}

is_text_reading <- function(reading) {
  is.character(reading$like) || is.factor(reading$like)
}

# The values of a reading's SQL, as the collected table would hold them.
as_collected <- function(values, reading) {
  like <- reading$like
  if (is.factor(like)) {
    factor(as.character(values), levels(like))
  } else if (is.character(like)) {
    if (is.factor(values)) values else as.character(values)
  } else if (is.object(like)) {
    `attributes<-`(as.double(values), attributes(like))
  } else {
    as.vector(values, typeof(like))
  }
}

# What read_column() says of a reading's column, without its rows.
lazy_column <- function(reading, name, arg, call) {
  c(read_column(reading$like, name, arg, call), list(name = name))
}

# align_columns() for one column's `readings` in two tables. Only a column with a few values is ever
# recast, so `few_values(p)` gives enough of them to tell.
align_readings <- function(db, readings, name, args, few_values) {
  describe <- function(column) list(column$kind, column$units)
  read <- function(values) {
    Map(read_column, Map(as_collected, values, readings), name, args, list(db$call))
  }
  own <- lapply(read(list(NULL)), describe)
  if (identical(own[[1]], own[[length(own)]])) {
    return(readings)
  }
  values <- lapply(1:2, few_values)
  columns <- read(values)
  aligned <- align_columns(columns, name, args, db$call)
  p <- if (identical(describe(aligned[[1]]), own[[1]])) 2 else 1
  if (length(values[[p]]) == most_recast_values) {
    stop_mixed_types(columns, name, args, db$call)
  }
  like <- readings[[3 - p]]
  tests <- compare_sql(db, readings[[p]]$sql, "=", values[[p]])
  recast <- case_sql(tests, literal_sql(db, plain_values(aligned[[p]])))
  readings[[p]] <- if (is_text_reading(like)) {
    text_reading(db, cast_sql(recast, db$text), like$like)
  } else {
    new_reading(double_sql(db, recast), like$like)
  }
  readings
}

most_recast_values <- 10
