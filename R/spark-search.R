# with_search() on Spark. The distinct rows are cached on the cluster. If they are few they come
# to R. Otherwise they stay, and each length of body is counted where they are.
with_spark_search <- function(populations, columns, settings, cuts, run) {
  db <- populations$db
  most_rows <- most_spark_rows(db$call)
  views <- character()
  on.exit(for (view in rev(views)) drop_view(db, view))
  cache <- function(query) {
    views <<- c(views, basename(tempfile("druid_")))
    cache_view(db, query, views[[length(views)]])
  }
  grouped <- NULL
  fetched <- fetch_coded(populations, columns$names, cuts, function(source, query, is_wasteful) {
    grouped <<- cache(query)
    if (grouped$n_rows <= most_rows) {
      fetch_rows(source, paste("SELECT * FROM", grouped$from), is_wasteful)
    }
  })
  if (!is.null(fetched$parts)) {
    encoded <- encode_columns(fetched, columns$names, cuts, db$engine, db$call)
    return(run(plan_search(encoded, columns, settings, populations$sizes, db$engine)))
  }

  # The columns that were grouped as they are get their codes from the cache.
  source <- replace(fetched$source, "from", grouped$from)
  codings <- fetched$codings
  is_raw <- vapply(codings, function(coding) is.null(coding$sql), NA)
  recodings <- vector("list", length(codings))
  recodings[is_raw] <- codings[is_raw] <- lapply(which(is_raw), function(i) {
    db$engine$progress("Summarising columns", (i - 1) / length(codings))
    lazy_coding(source, i, cuts, must_code = TRUE)
  })
  source$from <- paste0("(", grouping_sql(source, recodings), ") AS recoded")
  schemes <- lapply(codings, `[[`, "scheme")
  plan <- search_plan(settings, columns, source$sizes, count_coded_levels(source, codings), schemes)

  distinct <- cache(grouping_sql(source, item_codings(plan, schemes)))
  blocks <- cache(blocks_sql(db, distinct, length(schemes)))
  feed <- function(bodies) count_on_executors(db, blocks$from, bodies, plan)
  run(list(schemes = schemes, plan = plan, feed = feed, distinct_rows = distinct$n_rows))
}

most_spark_rows <- function(call) {
  most_rows <- getOption("druid.spark_rows", 1e6)
  check_whole(most_rows, 0, allow_infinite = TRUE, "options(druid.spark_rows)", call)
  most_rows
}

# A temporary view belongs to the Spark session, and is in no catalogue.
cache_view <- function(db, query, name) {
  ask(db, "CACHE TABLE %s AS %s", name, query)
  list(from = name, n_rows = ask(db, "SELECT %s AS n FROM %s", sum_sql(db, 1), name)$n)
}

drop_view <- function(db, name) {
  # If the connection is lost the view is gone too, and the first error is the one to report.
  try(ask(db, "DROP VIEW IF EXISTS %s", name), silent = TRUE)
}

# cpp_count_levels() for a source whose columns are all coded.
count_coded_levels <- function(source, codings) {
  db <- source$db
  cells <- sprintf("posexplode(array(%s)) AS (place, code)", toString(column_aliases(codings)))
  tally <- ask(
    db, "SELECT place, code, %s FROM (SELECT population, weight, %s FROM %s) AS cells
         GROUP BY place, code",
    sizes_sql(db, 2), cells, source$from
  )
  lapply(seq_along(codings), function(i) {
    own <- tally[tally$place == i - 1, ]
    if (!identical(c(sum(own$n1), sum(own$n2)), source$sizes)) {
      stop_changed(db)
    }
    population <- rep(1:2, each = nrow(own))
    count_codes(source, codings[[i]], rep(own$code, 2), population, c(own$n1, own$n2))
  })
}

# Codes that keep the levels that can appear in a rule, the missing one too, and make the others 0.
item_codings <- function(plan, schemes) {
  items <- cpp_search_items(plan)
  lapply(seq_along(schemes), function(i) {
    level <- sprintf("COALESCE(%s, %d)", column_aliases(schemes)[[i]], schemes[[i]]$n_values + 1L)
    kept <- toString(c(0L, vapply(items$bounds[items$column == i], max, 1L)))
    list(sql = case_sql(sprintf("%s IN (%s)", level, kept), level, 0))
  })
}

# sparklyr hands rows to R one at a time, so each of its rows is a block of ours, as text.
blocks_sql <- function(db, distinct, n_columns) {
  block_rows <- 5e4
  most_partition_rows <- 2e6
  context <- sparklyr::spark_context(db$con)
  cores <- with_database(db, sparklyr::invoke(context, "defaultParallelism"))
  enough <- max(cores, ceiling(distinct$n_rows / most_partition_rows))
  n_partitions <- getOption("druid.spark_partitions", enough)
  check_whole(n_partitions, 1, arg = "options(druid.spark_partitions)", call = db$call)
  n_blocks <- n_partitions * ceiling(distinct$n_rows / block_rows / n_partitions)
  fields <- toString(c(column_aliases(seq_len(n_columns)), "population", "CAST(weight AS BIGINT)"))
  paste(
    sprintf("SELECT /*+ REPARTITION(%.0f) */", n_partitions),
    sprintf("concat_ws(' ', collect_list(concat_ws(' ', %s))) AS block", fields),
    sprintf("FROM %s GROUP BY pmod(hash(%s), %.0f)", distinct$from, fields, n_blocks)
  )
}
