# One pass over the cached blocks: the counts of `bodies`, added up by Spark.
count_on_executors <- function(db, blocks, bodies, plan) {
  db$engine$progress(paste("Counting bodies of length", nrow(bodies), "on Spark"), 0)
  job <- list(bodies = bodies, plan = plan, version = getNamespaceVersion("druid")[[1]])
  view <- basename(tempfile("druid_"))
  on.exit(drop_view(db, view))
  hint <- "Each executor needs {.code Rscript} on its path, and druid installed."
  sums <- with_database(db, hint = hint, {
    sparklyr::spark_apply(
      dplyr::tbl(db$con, blocks), set_env(on_executor, baseenv()),
      columns = c(problem = "character", piece = "integer", counts = "character"),
      memory = FALSE, packages = FALSE, context = job, name = view, arrow = FALSE
    )
    DBI::dbGetQuery(db$con, paste(
      "SELECT problem, piece, place, SUM(CAST(n AS DOUBLE)) AS n FROM (SELECT problem, piece,",
      "posexplode(split(counts, ' ')) AS (place, n) FROM", view, ") AS counts",
      "GROUP BY problem, piece, place"
    ))
  })
  problems <- setdiff(sums$problem, "none")
  if (length(problems) > 0) {
    stop_druid(
      c(
        "A Spark executor could not count its rows: {problems[[1]]}",
        i = "Each executor needs R with druid {job$version}, and the packages that it imports.",
        i = "To count in this session instead, set {.code options(druid.spark_rows = Inf)}."
      ),
      "executor", db$call
    )
  }
  counts <- sums$n[order(sums$piece, sums$place)]
  if (!identical(counts[1:2], plan$sizes)) {
    stop_changed(db)
  }
  counts[-(1:2)]
}

# Travels without the package, so that it can say when the package is absent.
on_executor <- function(partition, job) {
  tryCatch(
    {
      package <- loadNamespace("druid")
      version <- getNamespaceVersion(package)[[1]]
      if (version != job$version) stop("it has druid ", version)
      package$count_partition(partition$block, job$bodies, job$plan)
    },
    error = function(error) data.frame(problem = conditionMessage(error), piece = 0L, counts = "0")
  )
}

# The partition's size in each population and then its counts, as pieces of text.
count_partition <- function(blocks, bodies, plan) {
  n_levels <- vapply(plan$level_rows, nrow, 1L)
  types <- c(rep(list(0L), length(n_levels)), list(population = 0L, weight = 0))
  rows <- scan(text = blocks, what = types, na.strings = "0", quiet = TRUE)
  # A missing cell has a code here, which leaves NA for the cells that satisfy no item.
  columns <- lapply(seq_along(n_levels), function(i) {
    encode_codes(rows[[i]], list(n_values = n_levels[[i]], missing = "omit"))
  })
  part <- encoded_part(columns, length(rows$weight), rows$population, rows$weight)
  counts <- c(
    sum_weights(rows$population, 2, rows$weight),
    cpp_count_bodies(bodies, list(part), plan, engine(threads = 1))
  )
  piece_size <- 1e5
  pieces <- split(sprintf("%.0f", counts), (seq_along(counts) - 1) %/% piece_size)
  text <- vapply(pieces, paste, "", collapse = " ", USE.NAMES = FALSE)
  data.frame(problem = "none", piece = seq_along(text), counts = text)
}
