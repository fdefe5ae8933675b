// Hardware faults: a null check in compiled code resumes at its handler, and anything else is a crash of the VM,
// which gets a report with the Java stack and each frame's tier.
#pragma once

namespace moka {

void installFaultHandlers();

}  // namespace moka
