struct Light {
  char kind;
  float power;
  short samples;
};
