# Lazy populations with their distinct rows, on the columns `names` and their roles, in the place of
# their own.
fetch_study_rows <- function(populations, names) {
  db <- populations$db
  roles <- populations$parts[[1]]$role_names
  roles <- unlist(roles[setdiff(names(roles), c("by", "counts"))])
  source <- lazy_source(populations, c(names, unname(roles)))
  query <- first_grouping_sql(source, vector("list", length(source$names)))
  rows <- fetch_rows(source, query, is_wasteful = function(chunk) FALSE)
  if (!identical(sum_weights(rows$population, length(source$sizes), rows$weight), source$sizes)) {
    stop_changed(db)
  }
  cells <- set_names(.subset(rows, seq_along(source$names)), c(names, names(roles)))
  part <- populations$parts[[1]][c("arg", "role_names")]
  populations$parts <- list(c(part, list(
    frame = vctrs::new_data_frame(cells[seq_along(names)], n = nrow(rows)),
    roles = cells[length(names) + seq_along(roles)], population = rows$population,
    frequencies = rows$weight, groups = populations$names
  )))
  populations$db <- NULL
  populations
}
