# Joins the files of the report's page into one C++ source, and names that in REPORT_PAGE_SOURCE.
set(page ${PROJECT_SOURCE_DIR}/jit/workbench/page)
set(scripts widgets.js address.js table.js listing.js run.js words.js overview.js timeline.js time_views.js run_tables.js
            pass_changes.js dump.js flow_graph.js code.js decisions.js method_view.js main.js)
list(TRANSFORM scripts PREPEND ${page}/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page}/body.html ${page}/style.css ${scripts})

file(READ ${page}/body.html PAGE_BODY)
file(READ ${page}/style.css PAGE_STYLE)
set(PAGE_SCRIPT "")
foreach(script ${scripts})
  file(READ ${script} text)
  string(APPEND PAGE_SCRIPT "${text}")
endforeach()

set(REPORT_PAGE_SOURCE ${PROJECT_BINARY_DIR}/report_page_text.cpp)
configure_file(${page}/text.cpp.in ${REPORT_PAGE_SOURCE} @ONLY)
