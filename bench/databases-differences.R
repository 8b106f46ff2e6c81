# key_differences() on Parquet through DuckDB, against one GROUP BY of the table's label columns.
# usage: Rscript bench/databases-differences.R [rows]
source("bench/common.R")

rows <- as.numeric(c(commandArgs(trailingOnly = TRUE), 1e8)[[1]])
file <- tempfile(fileext = ".parquet")
con <- DBI::dbConnect(duckdb::duckdb())

# Seven columns of labels and three of continuous numbers. On one side, x1 is 100 times as large
# where two labels meet, which is in 0.5% of the rows.
draw <- function(j) sprintf("hash(i * 16 + %d + (1::BIGINT << 40))", j)
uniform <- function(j) sprintf("((%s %% 1000000007 + 1) / 1000000008)", draw(j))
labels <- sprintf("'level' || (%s %% %d)", draw(0:6), c(2, 10, 10, 3, 5, 4, 3))
names(labels) <- c("side", paste0("g", 1:6))
is_changed <- paste(labels[1:3], "= 'level0'", collapse = " AND ")
numbers <- c(
  x1 = sprintf("-ln(%s) * CASE WHEN %s THEN 100 ELSE 1 END", uniform(7), is_changed),
  x2 = uniform(8), x3 = sprintf("%s + %s", uniform(9), uniform(10))
)
columns <- c(labels, numbers)
invisible(DBI::dbExecute(con, sprintf(
  "COPY (SELECT %s FROM range(%.0f) AS t(i)) TO '%s'",
  toString(paste(columns, "AS", names(columns))), rows, file
)))
invisible(DBI::dbExecute(con, sprintf("CREATE VIEW visits AS FROM '%s'", file)))
visits <- dplyr::tbl(con, "visits")
invisible(key_differences(head(visits, 1000), by = "side"))

# Linux's high-water mark of the whole process: R's heap, the C++ engine and DuckDB.
peak_megabytes <- function() {
  as.numeric(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1000
}
query <- sprintf("SELECT %1$s, COUNT(*) FROM visits GROUP BY %1$s", toString(names(labels)))
bare <- system.time(DBI::dbGetQuery(con, query))
before <- sum(gc(reset = TRUE)[, 2])
whole <- system.time(found <- key_differences(visits, by = "side"))
heap <- sum(gc()[, 6]) - before
print(found)

cpu <- function(time) time[["user.self"]] + time[["sys.self"]]
show_table("Seconds through DuckDB", list(data.frame(
  rows = format(rows), group_by = bare[["elapsed"]], key_differences = whole[["elapsed"]],
  ratio = whole[["elapsed"]] / bare[["elapsed"]], cpu_ratio = cpu(whole) / cpu(bare),
  heap_mb = heap, process_mb = peak_megabytes()
)))
DBI::dbDisconnect(con)
unlink(file)
