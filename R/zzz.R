.onLoad <- function(libname, pkgname) {
  register_when_parsnip_loads()
}
