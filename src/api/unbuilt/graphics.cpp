#include <af/graphics.h>

#include "api/unbuilt/unbuilt.hpp"

af_err af_create_window(af_window*, int, int, const char*) { return UNBUILT_ERROR; }
af_err af_set_position(af_window, unsigned, unsigned) { return UNBUILT_ERROR; }
af_err af_set_title(af_window, const char*) { return UNBUILT_ERROR; }
af_err af_set_size(af_window, unsigned, unsigned) { return UNBUILT_ERROR; }
af_err af_draw_image(af_window, af_array, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_plot(af_window, af_array, af_array, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_plot3(af_window, af_array, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_plot_nd(af_window, af_array, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_plot_2d(af_window, af_array, af_array, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_plot_3d(af_window, af_array, af_array, af_array, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_scatter(af_window, af_array, af_array, af_marker_type, const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_draw_scatter3(af_window, af_array, af_marker_type, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_scatter_nd(af_window, af_array, af_marker_type, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_scatter_2d(af_window, af_array, af_array, af_marker_type, const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_draw_scatter_3d(af_window, af_array, af_array, af_array, af_marker_type, const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_draw_hist(af_window, af_array, double, double, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_surface(af_window, af_array, af_array, af_array, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_vector_field_nd(af_window, af_array, af_array, const af_cell*) { return UNBUILT_ERROR; }
af_err af_draw_vector_field_3d(af_window, af_array, af_array, af_array, af_array, af_array, af_array,
                               const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_draw_vector_field_2d(af_window, af_array, af_array, af_array, af_array, const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_grid(af_window, int, int) { return UNBUILT_ERROR; }
af_err af_set_axes_limits_compute(af_window, af_array, af_array, af_array, bool, const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_set_axes_limits_2d(af_window, float, float, float, float, bool, const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_set_axes_limits_3d(af_window, float, float, float, float, float, float, bool, const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_set_axes_titles(af_window, const char*, const char*, const char*, const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_set_axes_label_format(af_window, const char*, const char*, const char*, const af_cell*) {
    return UNBUILT_ERROR;
}
af_err af_show(af_window) { return UNBUILT_ERROR; }
af_err af_is_window_closed(bool*, af_window) { return UNBUILT_ERROR; }
af_err af_set_visibility(af_window, bool) { return UNBUILT_ERROR; }
af_err af_destroy_window(af_window) { return UNBUILT_ERROR; }

namespace af {

Window::Window() { THROW_UNBUILT; }
Window::Window(const char*) { THROW_UNBUILT; }
Window::Window(int, int, const char*) { THROW_UNBUILT; }
Window::Window(af_window) { THROW_UNBUILT; }
void Window::setPos(unsigned, unsigned) { THROW_UNBUILT; }
void Window::setTitle(const char*) { THROW_UNBUILT; }
void Window::setSize(unsigned, unsigned) { THROW_UNBUILT; }
void Window::setColorMap(ColorMap) { THROW_UNBUILT; }
void Window::image(const array&, const char*) { THROW_UNBUILT; }
void Window::plot3(const array&, const char*) { THROW_UNBUILT; }
void Window::plot(const array&, const char*) { THROW_UNBUILT; }
void Window::plot(const array&, const array&, const array&, const char*) { THROW_UNBUILT; }
void Window::plot(const array&, const array&, const char*) { THROW_UNBUILT; }
void Window::scatter(const array&, markerType, const char*) { THROW_UNBUILT; }
void Window::scatter(const array&, const array&, const array&, markerType, const char*) { THROW_UNBUILT; }
void Window::scatter(const array&, const array&, markerType, const char*) { THROW_UNBUILT; }
void Window::scatter3(const array&, markerType, const char*) { THROW_UNBUILT; }
void Window::hist(const array&, double, double, const char*) { THROW_UNBUILT; }
void Window::surface(const array&, const char*) { THROW_UNBUILT; }
void Window::surface(const array&, const array&, const array&, const char*) { THROW_UNBUILT; }
void Window::vectorField(const array&, const array&, const char*) { THROW_UNBUILT; }
void Window::vectorField(const array&, const array&, const array&, const array&, const array&, const array&,
                         const char*) {
    THROW_UNBUILT;
}
void Window::vectorField(const array&, const array&, const array&, const array&, const char*) {
    THROW_UNBUILT;
}
void Window::setAxesLimits(const array&, const array&, bool) { THROW_UNBUILT; }
void Window::setAxesLimits(const array&, const array&, const array&, bool) { THROW_UNBUILT; }
void Window::setAxesLimits(float, float, float, float, bool) { THROW_UNBUILT; }
void Window::setAxesLimits(float, float, float, float, float, float, bool) { THROW_UNBUILT; }
void Window::setAxesTitles(const char*, const char*, const char*) { THROW_UNBUILT; }
void Window::setAxesLabelFormat(const char*, const char*, const char*) { THROW_UNBUILT; }
void Window::grid(int, int) { THROW_UNBUILT; }
void Window::show() { THROW_UNBUILT; }
bool Window::close() { THROW_UNBUILT; }
void Window::setVisibility(bool) { THROW_UNBUILT; }
Window::~Window() = default;

}  // namespace af
