// The system properties that the VM supplies, in library::settings().
#pragma once

namespace moka {

// Sets the properties that a -D option may replace. The Java home must already be set.
void setDefaultProperties();

// Sets the properties that follow from the flags. The flags must be final, and the heap reserved.
void setPropertiesFromFlags();

}  // namespace moka
