# Installs what is missing, then compares those who survived the Titanic with those who did not.
source("tools/install.R")
install_druid()

print(druid::key_differences(as.data.frame(Titanic), by = "Survived", counts = "Freq"))
