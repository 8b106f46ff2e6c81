# druid() on Parquet through DuckDB, against DuckDB's bare GROUP BY of the same ten columns.
# usage: Rscript bench/databases.R [few] [many] [numbers]
source("bench/common.R")

labels_sql <- function(i, n_levels) sprintf("'level' || (hash(i, %d) %% %d)", i, n_levels)

# Nine columns, of which the first differs between the sides where the second has one value.
shapes <- list(
  few = list(rows = c(1e7, 1e8), columns = labels_sql(1:9, c(4, 3, 2, 5, 3, 4, 2, 3, 4))),
  many = list(rows = 1e8, columns = labels_sql(1:9, c(4, 3, 6, 5, 4, 4, 5, 6, 4))),
  numbers = list(
    rows = 3e6,
    columns = c(labels_sql(1:6, c(4, 3, 2, 5, 3, 4)), "'user' || i", "random()", "-ln(random())")
  )
)

write_parquet <- function(con, columns, rows, file) {
  planted <- sprintf("CASE WHEN hash(i) %% 2 = 0 AND %s = 'level0' THEN 'level0'", columns[[2]])
  columns[[1]] <- paste(planted, "ELSE", columns[[1]], "END")
  # Hashes of neighbouring arguments are correlated.
  columns <- gsub("hash\\(i, (\\d)\\)", "hash(i * 16 + \\1 + (1::BIGINT << 40))", columns)
  DBI::dbExecute(con, sprintf(
    "COPY (SELECT 'side' || (hash(i) %% 2) AS side, %s FROM range(%.0f) AS t(i)) TO '%s'",
    toString(paste0(columns, " AS x", 1:9)), rows, file
  ))
}

# The most that R's own heap grew while `run()` ran, garbage included.
heap_megabytes <- function(run) {
  before <- sum(gc(reset = TRUE)[, 2])
  run()
  sum(gc()[, 6]) - before
}

# nolint start: object_usage_linter. lintr does not follow source().
measure <- function(shape, rows) {
  file <- tempfile(fileext = ".parquet")
  con <- DBI::dbConnect(duckdb::duckdb())
  on.exit({
    DBI::dbDisconnect(con)
    unlink(file)
  })
  write_parquet(con, shapes[[shape]]$columns, rows, file)
  DBI::dbExecute(con, sprintf("CREATE VIEW visits AS FROM '%s'", file))
  visits <- dplyr::tbl(con, "visits")
  invisible(druid(head(visits, 1000), by = "side"))

  query <- "SELECT COUNT(*), MAX(n) FROM (SELECT *, COUNT(*) AS n FROM visits GROUP BY ALL)"
  bare <- seconds(function() DBI::dbGetQuery(con, query), times = 3, patience = 5)
  whole <- NULL
  heap <- heap_megabytes(function() {
    whole <<- seconds(function() druid(visits, by = "side"), times = 3, patience = 5)
  })
  data.frame(shape, rows = format(rows), bare, druid = whole, ratio = whole / bare, heap_mb = heap)
}
# nolint end

chosen <- commandArgs(trailingOnly = TRUE)
results <- lapply(if (length(chosen) > 0) chosen else names(shapes), function(shape) {
  do.call(rbind, lapply(shapes[[shape]]$rows, measure, shape = shape))
})
show_table("Seconds through DuckDB", results)
