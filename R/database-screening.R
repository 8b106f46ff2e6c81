# What screened_cells() gives, for the column `i` of a lazy source.
screened_lazy_column <- function(source, i) {
  db <- source$db
  column <- lazy_source_column(source, i)
  tally <- write_sql(
    db, "(SELECT %1$s AS [x], SUM([weight]) AS [weight], COUNT(DISTINCT [population]) AS [within]
          FROM %2$s WHERE %1$s IS NOT NULL GROUP BY %1$s) AS [tally]",
    column$value_sql, source$from
  )
  list_labels <- function() {
    ends <- lapply(c("ASC", "DESC"), function(direction) {
      ask(
        db, "SELECT [x] FROM (SELECT [x], ROW_NUMBER() OVER (ORDER BY [x] %s) AS [place] FROM %s)
             AS [ranked] WHERE [place] <= %d",
        direction, tally, as.integer(most_end_labels)
      )[[1]]
    })
    text_key(read_labels(unique(unlist(ends)), column$name, "df1", db$call))
  }
  count <- function() count_lazy_distinct(db, tally, column$kind == "number")
  c(column, list(count = count, list_labels = list_labels))
}

# As cpp_count_distinct().
count_lazy_distinct <- function(db, tally, is_number) {
  figures <- c(
    known = sum_sql(db), distinct = size_sql(db, FALSE),
    distinct_within = sum_sql(db, name_sql(db, "within"))
  )
  if (is_number) {
    figures <- c(
      figures,
      low = write_sql(db, "MIN([x])"), high = write_sql(db, "MAX([x])"),
      fractions = sum_sql(db, write_sql(db, "CASE WHEN [x] <> %s([x]) THEN 1 END", db$whole))
    )
  }
  found <- lapply(ask(db, "SELECT %s FROM %s", select_sql(db, figures), tally), as.double)
  are_whole <- sum(found$fractions) == 0 && isTRUE(all(abs(c(0, found$low, found$high)) < 2^53))
  if (are_whole && found$known > 0) found
}
