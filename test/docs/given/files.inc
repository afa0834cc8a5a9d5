// The arrays and files that the fragments of docs/files.md take for granted.
const array weights = randu(4, 3);
const array bias = randu(4);
const array y = randu(4, 3);
kiln::saveNpy("x.npy", y);
if (isImageIOAvailable()) {
    saveImage("photo.jpg", 255 * randu(16, 16, 3));
    saveImageNative("depth.png", randu(16, 16, u16));
}
